import type { Memory } from '../records/memory.ts';
import { without } from '../runtime/names.ts';
import type { StoreSpec } from '../spec/store.ts';
import { ownedBy, tokenGrantOf, withOwned, withRequest } from './ownership.ts';
import { RELOAD_RATE } from './rules/reload.ts';
import { type Run, sendsCredentials, type StepOf } from './step.ts';

const UNKNOWN_VERSION = 'unknown';

const beforeCreate = (memory: Memory, spec: StoreSpec, step: StepOf<'create'>, now: number): Memory =>
  withOwned(memory, {
    collectionId: step.collectionId,
    url: step.url,
    authType: spec.auth.type,
    tokenGrant: tokenGrantOf(step.url, spec),
    confirmed: false,
    adopted: false,
    apps: [spec.app],
    paused: [],
    request: { kind: 'create', at: now, accepted: false },
  });

/** Until Google answers, nobody can say which credentials it holds. */
function beforeCredentials(memory: Memory, { auth }: StoreSpec, now: number): Memory {
  if (auth.type !== 'oauth') return memory;
  const mayBeOvertaken = memory.credentials?.version === UNKNOWN_VERSION && now < memory.uncertainUntil;
  const resendAt = mayBeOvertaken ? memory.uncertainUntil : memory.resendCredentialsAt;
  const credentials = { clientId: auth.clientId ?? '', version: UNKNOWN_VERSION };
  return { ...memory, credentials, resendCredentialsAt: (resendAt ?? 0) > now ? resendAt : undefined };
}

/** A replaced connector is owed back what goes off before it is retired. */
function beforeDisable(memory: Memory, step: StepOf<'enable' | 'disable'>): Memory {
  const outgoing = step.collectionId === memory.subject ? undefined : ownedBy(memory, step.collectionId);
  if (!outgoing) return memory;
  const paused = step.afterReady
    ? []
    : [...new Set([...outgoing.paused, ...without(step.before, step.after)])];
  return withOwned(memory, { ...outgoing, paused });
}

function beforeReload(memory: Memory, { how, digest }: StepOf<'reload'>, now: number): Memory {
  const recent = [...memory.reload.recent, now].slice(-RELOAD_RATE.most);
  return { ...memory, reload: { ...memory.reload, sent: { how, digest }, recent } };
}

/** Saved before the step runs, so that whoever finds it after a crash knows what may have happened. */
export function beforeStep(memory: Memory, { intent, step, now }: Run): Memory {
  switch (step.kind) {
    case 'create':
      return beforeCreate(memory, intent.spec, step, now);
    case 'delete':
      return withRequest(memory, step.collectionId, { kind: 'delete', at: now, accepted: false });
    case 'configure':
      return sendsCredentials(step) ? beforeCredentials(memory, intent.spec, now) : memory;
    case 'disable':
      return beforeDisable(memory, step);
    case 'reload':
      return beforeReload(memory, step, now);
    default:
      return memory;
  }
}
