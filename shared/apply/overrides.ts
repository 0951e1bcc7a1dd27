import { appendHistory } from '../records/history.ts';
import { type Intent, intents, isStoreName, type Override } from '../records/intent.ts';
import { commitFresh, getRecord, put } from '../records/records.ts';
import { isoTime } from '../runtime/clock.ts';
import { UserError } from '../runtime/errors.ts';
import { oneLine } from '../runtime/text.ts';
import type { State } from '../state/state.ts';

/** What a person can ask of a store without a commit. */
export type Request =
  | { kind: 'off'; action?: string; reason?: string; until?: number }
  | { kind: 'suspend'; reason?: string; until?: number }
  | { kind: 'resume'; action?: string }
  | { kind: 'reload'; force: boolean; done: boolean };

export interface Asker {
  actor: string;
  now: number;
}

export const noSuchStore = (name: string): UserError =>
  new UserError(`There is no store named ${oneLine(name, 80)}. \`mcpop status\` lists them.`);

function granted(intent: Intent, request: Request, { actor, now }: Asker): Partial<Intent> {
  const action = 'action' in request ? request.action : undefined;
  const others = intent.actionsOff.filter(
    (override) => override.action !== action && now < (override.until ?? Infinity),
  );
  if (request.kind === 'reload')
    return { reloadRequest: { serial: intent.serial + 1, force: request.force, done: request.done } };
  if (request.kind === 'resume') {
    if (action === undefined) return { off: undefined, suspended: undefined };
    if (!intent.actionsOff.some((override) => override.action === action))
      throw new UserError(`${oneLine(action)} is not switched off by request on ${intent.name}.`);
    return { actionsOff: others };
  }
  const override: Override = {
    by: actor,
    reason: request.reason && oneLine(request.reason),
    until: request.until,
  };
  if (request.kind === 'suspend') return { suspended: override };
  return action === undefined ? { off: override } : { actionsOff: [...others, { ...override, action }] };
}

function reasonOf(request: Request): string {
  if (request.kind === 'resume') return 'asked for';
  if (request.kind === 'reload') {
    if (request.done) return 'done in the console';
    return request.force ? 'asked for, with --force' : 'asked for';
  }
  const reason = oneLine(request.reason ?? 'asked for');
  return request.until === undefined ? reason : `${reason}, until ${isoTime(request.until)}`;
}

export function recordRequest(state: State, name: string, request: Request, asker: Asker): Promise<Intent> {
  return commitFresh(state, async () => {
    const stored = isStoreName(name) ? await getRecord(state, intents, name) : undefined;
    if (!stored) throw noSuchStore(name);
    const intent = {
      ...stored.value,
      ...granted(stored.value, request, asker),
      serial: stored.value.serial + 1,
    };
    const actions = 'action' in request && request.action !== undefined ? [request.action] : [];
    const step = request.kind === 'reload' ? 'requestReload' : request.kind;
    const entry = {
      at: asker.now,
      store: name,
      actor: asker.actor,
      commit: intent.commit,
      generation: intent.generation,
      step,
      reason: reasonOf(request),
      actions,
    };
    return {
      writes: [put(intents, name, intent, stored), appendHistory(entry, `${intent.uid}-${intent.serial}`)],
      result: intent,
    };
  });
}
