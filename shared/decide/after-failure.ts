import type { Failure } from '../google/failure.ts';
import type { Memory } from '../records/memory.ts';
import { MINUTE } from '../runtime/clock.ts';
import { namesOf, without } from '../runtime/names.ts';
import { missOf, QUICK_RELOADS } from './catalogue.ts';
import type { Observation } from './observation.ts';
import { attemptOf, withoutSetback, withSetback } from './setbacks.ts';
import { keyOf, type Run, type StepOf } from './step.ts';

/** How long after its time-out a write may still land. */
export const LATE_WRITE_MS = 3 * MINUTE;

/** A 400 is Google's refusal of the method, unless the server can explain it. */
function isRefusal(
  step: StepOf<'reload'>,
  { httpStatus = 0, class: kind, message }: Failure,
  seen: Observation,
): boolean {
  if ([403, 404, 405, 501].includes(httpStatus)) return true;
  if (kind !== 'terminal') return false;
  if (step.how === 'catalog' || /credentials/i.test(message)) return true;
  return (
    !/no tools|unavailable/i.test(message) && ['listed', 'challenged'].includes(seen.probe?.result.kind ?? '')
  );
}

function afterFailedReload(
  memory: Memory,
  step: StepOf<'reload'>,
  failure: Failure,
  { seen, now }: Run,
): Memory {
  const { message } = failure;
  const refused = isRefusal(step, failure, seen);
  const reload = missOf(memory.reload, step, refused, message, now);
  // It may have happened all the same, and then an emptied selection is no drift.
  const sent = failure.class === 'transient' ? memory.reload.sent : undefined;
  return {
    ...memory,
    reload: {
      ...reload,
      sent,
      requested: reload.requested && !refused && (reload.miss?.count ?? 0) < QUICK_RELOADS,
    },
  };
}

export function afterFailure(before: Memory, run: Run, failure: Failure): Memory {
  const { intent, seen, step, now } = run;
  const memory = failure.unanswered ? { ...before, uncertainUntil: now + LATE_WRITE_MS } : before;
  const isWaiting =
    failure.class === 'notYet' || failure.code === 'NotAuthenticated' || failure.code === 'RateLimited';
  if (step.kind === 'reload' && !isWaiting)
    return afterFailedReload(withoutSetback(memory, keyOf(step)), step, failure, run);
  const setBack = withSetback(intent, memory, attemptOf(step), { failure, at: now });
  if (step.kind === 'reload')
    return {
      ...setBack,
      reload: { ...memory.reload, sent: undefined, recent: memory.reload.recent.slice(0, -1) },
    };
  if (failure.class !== 'terminal') return setBack;
  if (step.kind === 'configure' && step.part === 'actionsConfigured')
    return { ...memory, actionsConfigureTried: true };
  if (step.kind !== 'enable' && step.kind !== 'disable') return setBack;
  const loaded = namesOf(seen.connectors.get(step.collectionId)?.catalogue ?? []);
  return !memory.strictNames && without(step.after, loaded).length > 0
    ? { ...memory, strictNames: true }
    : setBack;
}
