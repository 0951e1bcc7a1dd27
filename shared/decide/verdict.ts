import type { Intent } from '../records/intent.ts';
import type { Health } from '../records/memory.ts';
import { HOUR } from '../runtime/clock.ts';
import { toMs } from '../spec/duration.ts';
import { onDownOf, probeRouteOf } from '../spec/defaults.ts';
import type { StoreSpec } from '../spec/store.ts';
import type { Probe } from './observation.ts';
import { isWell, type Reading, readingOf } from './reading.ts';
import { isProbed } from './requests.ts';
import type { Served } from './served.ts';

const MOST_DOUBLINGS = 6;
/** A switch-off this soon after a recovery is a relapse. */
const RELAPSE_MS = HOUR;

/** Keeps the first wording of a verdict, so that an error with a timestamp in it costs no writes. */
function withVerdict(health: Health, { verdict, detail, remedy }: Reading, now: number): Health {
  const isSameVerdict = verdict === health.verdict && health.since > 0;
  if (isSameVerdict && remedy === health.remedy) return health;
  return { ...health, verdict, detail, remedy, since: isSameVerdict ? health.since : now };
}

export const asDown = (health: Health, detail: string, now: number): Health => ({
  ...withVerdict(health, { verdict: 'Down', detail, remedy: '' }, now),
  failing: undefined,
  blindAt: undefined,
});

export function asBlind(health: Health, now: number): Health {
  const detail =
    "This server fails its probes and so do the others, so the operator's own network is suspect";
  return { ...withVerdict(health, { verdict: 'Unknown', detail, remedy: '' }, now), detail, blindAt: now };
}

/** The count of failures starts again. */
export const asAcquitted = (health: Health, now: number): Health => ({
  ...health,
  blindAt: undefined,
  failing: { since: now, strikes: 0, lastAt: now - 1 },
});

export function asSwitchedOff(health: Health, now: number): Health {
  const isRelapse = health.recoveredAt !== undefined && now - health.recoveredAt < RELAPSE_MS;
  return {
    ...health,
    latch: { at: now },
    cappedAt: undefined,
    relapses: isRelapse ? health.relapses + 1 : 0,
  };
}

export const recoveryMs = (spec: StoreSpec, health: Health): number =>
  toMs(spec.health.recoverAfter) * 2 ** Math.min(health.relapses, MOST_DOUBLINGS);

function strike(health: Health, at: number, detail: string, now: number): Health {
  if (health.latch) return asDown({ ...health, latch: { at: health.latch.at } }, detail, now);
  if (health.verdict === 'Down') return health;
  const { failing } = health;
  if (failing && at <= failing.lastAt) return health;
  const next = { since: failing?.since ?? at, strikes: (failing?.strikes ?? 0) + 1, lastAt: at };
  return { ...health, failing: next, detail: health.blindAt === undefined ? detail : health.detail };
}

function recover(health: Health, spec: StoreSpec, at: number, well: boolean): Health {
  if (!health.latch) return health;
  if (!well) return { ...health, latch: { at: health.latch.at } };
  const wellSince = health.latch.wellSince ?? at;
  return at - wellSince >= recoveryMs(spec, health)
    ? { ...health, latch: undefined, recoveredAt: at }
    : { ...health, latch: { ...health.latch, wellSince } };
}

const withoutFailures = (health: Health): Health => ({
  ...health,
  failing: undefined,
  blindAt: undefined,
  cappedAt: undefined,
});

function underKey(health: Health, { key, target }: Served): Health {
  if (key === health.key) return health;
  const unprobed = {
    ...withoutFailures(health),
    key,
    target,
    verdict: 'Unknown' as const,
    since: 0,
    detail: 'Not probed yet',
    remedy: '',
  };
  return target === health.target
    ? unprobed
    : { ...unprobed, reached: false, latch: undefined, relapses: 0, recoveredAt: undefined };
}

/** Folds a probe into the health of a store. Folding the same probe again changes nothing. */
export function learnHealth(
  intent: Intent,
  before: Health,
  served: Served,
  probe: Probe | undefined,
  now: number,
): Health {
  const { spec } = intent;
  const mayLatch = onDownOf(spec) === 'switchOff' && probeRouteOf(spec) !== 'none';
  const health = underKey(mayLatch ? before : { ...before, latch: undefined, cappedAt: undefined }, served);
  if (!isProbed(intent, health, now)) {
    const paused: Reading = { verdict: 'Unmonitored', detail: 'Not probed while it is off', remedy: '' };
    return withVerdict(withoutFailures(health), paused, now);
  }
  if (probe?.key !== served.key) return { ...health, failing: undefined, blindAt: undefined };

  const { result, at } = probe;
  if (result.kind === 'failed' && health.reached) return strike(health, at, result.detail, now);
  const reading = readingOf(result, served.usesOAuth);
  const reached = health.reached || ['listed', 'challenged', 'answered'].includes(result.kind);
  const settled = health.failing
    ? { ...withoutFailures(health), detail: reading.detail }
    : withoutFailures(health);
  return recover(
    { ...withVerdict(settled, reading, now), reached },
    spec,
    at,
    isWell(result, served.usesOAuth),
  );
}
