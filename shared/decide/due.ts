import { isCurrent, type StoreRecord } from '../records/stores.ts';
import { HOUR, SECOND } from '../runtime/clock.ts';
import { fractionOf, sameJson } from '../runtime/digest.ts';
import { probeRouteOf } from '../spec/defaults.ts';
import { toMs } from '../spec/duration.ts';
import type { Probe } from './observation.ts';
import { isProbed } from './requests.ts';
import { servedBy } from './served.ts';
import { digestOfList } from './tool-list.ts';
import { learnHealth } from './verdict.ts';

/** The time from one tick to the next. */
export interface Window {
  from: number;
  to: number;
}

/** A wake-up this near is worth waiting for, and not left to the next tick. */
export const SOON_MS = 5 * SECOND;
/** The display name costs a call of its own, so only every sixth drift check reads it. */
const DRIFT_CHECKS_PER_FULL_LOOK = 6;

/** probe: ask only the server. google: read Google too. everything: the display name as well. */
export type Look = 'probe' | 'google' | 'everything';

/** Each key has its own moment in every interval, so no timer is stored. */
function hasTurn(key: unknown, intervalMs: number, { from, to }: Window): boolean {
  // Ticks jitter, and one that is a little early must not skip a whole interval.
  if (to - from >= intervalMs * 0.9) return true;
  const offset = fractionOf(key) * intervalMs;
  return Math.floor((to - offset) / intervalMs) > Math.floor((from - offset) / intervalMs);
}

/** `watchEveryMs` paces unfinished work where ticks are frequent. With no window, only a new intent is due. */
export function lookDue(
  record: StoreRecord,
  window: Window | undefined,
  watchEveryMs: number,
  now: number,
): Look | undefined {
  const { intent, status } = record;
  const { spec } = intent;
  if (!isCurrent(record)) return 'everything';
  if (!window) return undefined;
  const driftMs = toMs(spec.driftInterval);
  const healthMs = toMs(spec.health.interval);
  // The stores of one app share a moment, and so one read of the app.
  const app = [spec.project, spec.location, spec.app];
  if (hasTurn(app, driftMs, window)) {
    const round = Math.floor((window.to - fractionOf(app) * driftMs) / driftMs);
    return round % DRIFT_CHECKS_PER_FULL_LOOK === 0 ? 'everything' : 'google';
  }
  const isOverdue =
    now - status.checkedAt > HOUR + 2 * driftMs || (status.wakeAt ?? Infinity) <= now + SOON_MS;
  const isUnfinished = status.watching && hasTurn(app, Math.min(watchEveryMs, healthMs), window);
  if (isOverdue || isUnfinished || status.lease) return 'google';
  const isMonitored = probeRouteOf(spec) !== 'none' && isProbed(intent, status.memory.health, now);
  return isMonitored && hasTurn(intent.name, healthMs, window) ? 'probe' : undefined;
}

/** Whether a probe tells nothing new, so that the pass can end with no call to Google and no write. */
export function isOldNews(
  { intent, status: { memory } }: StoreRecord,
  probe: Probe | undefined,
  now: number,
): boolean {
  if (probe?.result.kind === 'listed' && memory.seenList !== digestOfList(probe.result.tools)) return false;
  return sameJson(learnHealth(intent, memory.health, servedBy(intent, memory), probe, now), memory.health);
}
