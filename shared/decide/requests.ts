import type { Intent, Override } from '../records/intent.ts';
import type { Health } from '../records/memory.ts';
import { isoTime } from '../runtime/clock.ts';
import type { Finding } from './finding.ts';

// What people have asked for, as it stands at one moment.

const inForce = <T extends Override>(override: T | undefined, now: number): T | undefined =>
  override && now < (override.until ?? Infinity) ? override : undefined;

const describe = ({ by, reason, until }: Override): string =>
  `by ${by}${until === undefined ? '' : ` until ${isoTime(until)}`}${reason ? `: ${reason}` : ''}`;

/** Why the store is off by request, if it is. */
export function offByRequest({ name, spec, off }: Intent, now: number): Finding | undefined {
  const override = inForce(off, now);
  if (override)
    return {
      reason: 'OffByRequest',
      message: `Switched off ${describe(override)}.`,
      nextStep: `Run \`mcpop resume ${name}\`.`,
    };
  if (!spec.enabled)
    return {
      reason: 'Disabled',
      message: 'The spec says `enabled: false`.',
      nextStep: 'Commit `enabled: true` to switch it on.',
    };
  const window = spec.maintenance.find(
    ({ from, until }) => Date.parse(from) <= now && now < Date.parse(until),
  );
  return (
    window && {
      reason: 'Maintenance',
      message: `In maintenance until ${window.until}.`,
      nextStep: 'Nothing: it comes back when the window ends.',
    }
  );
}

/** Why the operator must not write to Google, if it must not. */
export function handsOff({ name, spec, suspended }: Intent, now: number): Finding | undefined {
  const override = inForce(suspended, now);
  if (override)
    return {
      reason: 'Suspended',
      message: `Suspended ${describe(override)}.`,
      nextStep: `Run \`mcpop resume ${name}\`.`,
    };
  if (spec.mode === 'manage') return undefined;
  return {
    reason: 'Observing',
    message: 'The spec says `mode: observe`.',
    nextStep: 'Commit `mode: manage` to let the operator write.',
  };
}

export const actionsOff = (intent: Intent, now: number): string[] =>
  intent.actionsOff.filter((override) => inForce(override, now)).map(({ action }) => action);

export const requestDeadlines = (intent: Intent): (number | undefined)[] => [
  ...[intent.off, intent.suspended, ...intent.actionsOff].map((override) => override?.until),
  ...intent.spec.maintenance.flatMap(({ from, until }) => [Date.parse(from), Date.parse(until)]),
];

/** A pruned store that is to be left as it is needs nothing from Google. */
export const isJustForgotten = ({ pruned, spec }: Intent): boolean =>
  pruned && (spec.onRemove === 'keep' || spec.mode === 'observe');

export const FORGOTTEN = 'No longer managed. Nothing was changed at Google.';

/** A store that is off by request is left in peace, unless an outage latch waits to be cleared. */
export const isProbed = (intent: Intent, health: Health, now: number): boolean =>
  !intent.pruned && (health.latch !== undefined || !offByRequest(intent, now));
