import type { Failure } from '../google/failure.ts';
import type { Memory } from '../records/memory.ts';
import { afterFailure } from './after-failure.ts';
import { withRequest } from './ownership.ts';
import { wantedCredentials } from './rules/credentials.ts';
import { attemptOf, withoutSetback, withSetback } from './setbacks.ts';
import { keyOf, type Run, sendsCredentials } from './step.ts';
import { asAcquitted, asBlind, asDown, asSwitchedOff } from './verdict.ts';

export type Outcome =
  /** With `uncertainUntil`, another's late write may yet undo it. */
  | { kind: 'done'; uncertainUntil?: number }
  | { kind: 'failed'; failure: Failure }
  | { kind: 'down'; detail: string }
  /** The control probes failed too. */
  | { kind: 'blind' }
  /** The failures so far prove nothing. */
  | { kind: 'acquitted' }
  | { kind: 'capped' };

function afterSuccess(before: Memory, { intent, seen, step, now }: Run): Memory {
  const memory = sendsCredentials(step)
    ? { ...before, credentials: wantedCredentials({ spec: intent.spec, seen }) }
    : before;
  const cleared = withoutSetback(memory, keyOf(step));
  const { health, reload } = memory;
  if (step.kind === 'create' || step.kind === 'delete')
    return withRequest(cleared, step.collectionId, { kind: step.kind, at: now, accepted: true });
  if (step.kind === 'reload')
    return {
      ...cleared,
      reload: { ...reload, requested: false, sent: { how: step.how, digest: step.digest, answeredAt: now } },
    };
  if (step.kind === 'claimSwitchOff') return { ...memory, health: asSwitchedOff(health, now) };
  if (step.kind === 'configure' && step.part === 'actionsConfigured')
    return { ...cleared, actionsConfigureTried: true };
  // Google answers 200 to changes that it ignores. This setback falls away unless the same step is needed again.
  const failure: Failure = {
    class: 'notYet',
    code: 'ChangeIgnored',
    message: 'Google answered 200 and changed nothing',
  };
  return withSetback(intent, memory, attemptOf(step), { failure, at: now });
}

/** How running a step changes what the operator remembers. */
export function afterStep(memory: Memory, run: Run, outcome: Outcome): Memory {
  const { health } = memory;
  const { now } = run;
  switch (outcome.kind) {
    case 'done':
      return afterSuccess(
        { ...memory, uncertainUntil: Math.max(memory.uncertainUntil, outcome.uncertainUntil ?? 0) },
        run,
      );
    case 'failed':
      return afterFailure(memory, run, outcome.failure);
    case 'down':
      return { ...memory, health: asDown(health, outcome.detail, now) };
    case 'blind':
      return { ...memory, health: asBlind(health, now) };
    case 'acquitted':
      return { ...memory, health: asAcquitted(health, now) };
    case 'capped':
      return { ...memory, health: { ...health, cappedAt: now } };
  }
}
