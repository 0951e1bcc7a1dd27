import type { Failure } from '../google/failure.ts';
import type { Intent } from '../records/intent.ts';
import type { Memory, Setback } from '../records/memory.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../runtime/clock.ts';
import { fractionOf } from '../runtime/digest.ts';
import type { Observation, Trouble } from './observation.ts';
import { contentOf, keyOf, type Step, turnsOff } from './step.ts';

/** A grant takes a moment to spread, so these get quick tries before a person is asked. */
const MAY_PASS_SOON: Failure['code'][] = [
  'PermissionDenied',
  'NotAuthenticated',
  'OrgPolicyDenied',
  'StillInUse',
];

export function needsPerson({
  class: kind,
  code,
  count,
}: Pick<Setback, 'class' | 'code' | 'count'>): boolean {
  if (code === 'ChangeIgnored') return count > 2;
  return kind === 'terminal' || (kind === 'blocked' && (count > 2 || !MAY_PASS_SOON.includes(code)));
}

function delayAfter(failure: Failure, count: number): number {
  if (failure.code === 'ChangeIgnored') return count > 2 ? 365 * DAY : count ** 2 * SECOND;
  if (failure.class === 'notYet') return Math.min(count, 5) * SECOND;
  if (failure.class === 'terminal') return HOUR;
  const first = needsPerson({ ...failure, count }) ? 30 * SECOND : SECOND;
  return Math.min(first * 2 ** (count - 1), 5 * MINUTE);
}

interface Attempted {
  of: string;
  content: string;
  /** The longest wait, for what must not be put off. */
  atMostMs?: number;
}

/** A URL or a gateway that Google ignores needs a replacement, so trying it again is of no use. */
function longestWaitFor(step: Step): number | undefined {
  if (turnsOff(step)) return 30 * SECOND;
  return 'part' in step && (step.part === 'url' || step.part === 'gateway') ? undefined : HOUR;
}

export const attemptOf = (step: Step): Attempted => ({
  of: keyOf(step),
  content: contentOf(step),
  atMostMs: longestWaitFor(step),
});

export const setbackOf = ({ setbacks }: Memory, { of, content }: Attempted): Setback | undefined =>
  setbacks.find((setback) => setback.of === of && setback.content === content);

export const withoutSetback = (memory: Memory, of: string): Memory => ({
  ...memory,
  setbacks: memory.setbacks.filter((setback) => setback.of !== of),
});

export function withSetback(
  intent: Intent,
  memory: Memory,
  attempted: Attempted,
  { failure, at }: Trouble,
): Memory {
  const { of, content, atMostMs = Infinity } = attempted;
  const last = setbackOf(memory, attempted);
  const isSameTrouble =
    last?.class === failure.class && (last.code === 'ChangeIgnored') === (failure.code === 'ChangeIgnored');
  const count = isSameTrouble ? last.count + 1 : 1;
  const jittered = Math.min(delayAfter(failure, count), atMostMs) * (1 - fractionOf([intent.uid, at]) / 4);
  const setback = {
    ...failure,
    of,
    content,
    count,
    at,
    retryAt: at + Math.round(Math.max(jittered, failure.retryAfterMs ?? 0)),
  };
  return { ...memory, setbacks: [...withoutSetback(memory, of).setbacks, setback] };
}

export const READS = ['read', 'secret'];

export function learnTrouble(intent: Intent, memory: Memory, seen: Observation): Memory {
  const learn = (known: Memory, of: string, trouble: Trouble | undefined): Memory => {
    if (!trouble) return withoutSetback(known, of);
    const attempted = { of, content: '', atMostMs: MINUTE };
    return setbackOf(known, attempted)?.at === trouble.at
      ? known
      : withSetback(intent, known, attempted, trouble);
  };
  return learn(learn(memory, 'read', seen.readTrouble), 'secret', seen.secretTrouble);
}

/** For a person who asks for a fresh look. A change that Google is known to ignore is not sent again. */
export const withoutBackoff = (memory: Memory, now: number): Memory => ({
  ...memory,
  setbacks: memory.setbacks.map((setback) =>
    setback.code === 'ChangeIgnored' ? setback : { ...setback, retryAt: Math.min(setback.retryAt, now) },
  ),
  reload:
    memory.reload.miss?.refused === false
      ? { ...memory.reload, miss: { ...memory.reload.miss, at: 0 } }
      : memory.reload,
});
