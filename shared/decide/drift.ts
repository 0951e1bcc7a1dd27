import { settingsOf } from '../gemini/resources.ts';
import { type Field, FIELDS, type Memory, type Track } from '../records/memory.ts';
import { HOUR } from '../runtime/clock.ts';
import { sameJson, shortDigestOf } from '../runtime/digest.ts';
import { displayNameOf } from '../spec/defaults.ts';
import { toMs } from '../spec/duration.ts';
import { type Finding, waiting } from './finding.ts';
import type { Selection } from './selection.ts';
import type { Situation } from './situation.ts';

const CORRECTIONS_BEFORE_STOP = 3;
const FIGHT_WINDOW_MS = 6 * HOUR;

export interface Comparison {
  wanted: unknown;
  actual: unknown;
  matches: boolean;
}

/** Only the fields that were observed. */
export type Comparisons = Partial<Record<Field, Comparison>>;

/** When a long outage takes the store out of its app. Never, unless we know that we could put it back. */
export function detachAt({ spec, seen }: Situation, { health }: Memory): number | undefined {
  const { detachAfter } = spec.health;
  return health.latch && detachAfter !== 'never' && seen.attachWorked
    ? health.latch.at + toMs(detachAfter)
    : undefined;
}

export const wantsAttached = (situation: Situation, memory: Memory): boolean =>
  situation.now < (detachAt(situation, memory) ?? Infinity);

export function wantedActions(
  { off, connector }: Situation,
  memory: Memory,
  { actions }: Selection,
): string[] {
  if (off || memory.health.latch) return [];
  if (!memory.strictNames) return actions;
  const loaded = new Set(connector?.catalogue.map(({ name }) => name));
  return actions.filter((name) => loaded.has(name));
}

/** Google may give a name back with the project's number in place of its id. */
function asSpelledIn(wanted: string, actual: string): string {
  const withNumber = /^projects\/\d+\//;
  const byId = withNumber.test(wanted) ? undefined : /^projects\/[^/]+\//.exec(wanted)?.[0];
  return byId ? actual.replace(withNumber, byId) : actual;
}

export function compare(situation: Situation, memory: Memory, selection: Selection): Comparisons {
  const { intent, spec, connector, app, seen } = situation;
  if (connector?.state !== 'active') return {};
  const pair = (wanted: unknown, actual: unknown): Comparison => ({
    wanted,
    actual,
    matches: sameJson(wanted, actual),
  });
  const wanted = settingsOf(spec);
  const actual = {
    ...connector.settings,
    sensitiveDataPolicy: asSpelledIn(wanted.sensitiveDataPolicy, connector.settings.sensitiveDataPolicy),
  };
  const settings = (
    ['url', 'oauth', 'gateway', 'description', 'instructions', 'citations', 'sensitiveDataPolicy'] as const
  ).map((field) => [field, pair(wanted[field], actual[field])] as const);
  const attachedTo = app?.dataStoreIds.includes(connector.dataStoreId) ? spec.app : '';
  return {
    ...Object.fromEntries(settings),
    displayName: seen.displayName === undefined ? undefined : pair(displayNameOf(intent), seen.displayName),
    attachment: app ? pair(wantsAttached(situation, memory) ? spec.app : '', attachedTo) : undefined,
    actions: pair(wantedActions(situation, memory, selection), connector.enabled),
  };
}

/** Drift is a field that held the wanted value and no longer does, while what is wanted stayed the same. */
export function learnDrift(
  situation: Situation,
  before: Memory,
  memory: Memory,
  compared: Comparisons,
): Memory {
  const { now, connector, handsOff } = situation;
  const reloaded =
    before.reload.sent !== undefined || before.reload.catalogue?.digest !== memory.reload.catalogue?.digest;
  const tracks = { ...memory.tracks };
  let { notices } = memory;
  for (const field of FIELDS) {
    const comparison = compared[field];
    if (!comparison) continue;
    const wanted = shortDigestOf(comparison.wanted);
    const track: Track = tracks[field]?.wanted === wanted ? tracks[field] : { wanted, held: false };
    tracks[field] = { ...track, held: comparison.matches };
    const isExplained = now < memory.uncertainUntil || (field === 'actions' && reloaded);
    if (!track.held || comparison.matches || isExplained || handsOff) continue;

    notices = [
      ...notices.filter(({ kind, subject }) => kind !== 'DriftCorrected' || subject !== field),
      { kind: 'DriftCorrected', subject: field, at: now },
    ];
    // A person's reload can empty the list and leave no other trace, and that is no fight.
    if (field === 'actions' && connector?.enabled.length === 0) continue;
    const window = Math.max(FIGHT_WINDOW_MS, 10 * toMs(situation.spec.driftInterval));
    const undone = [...(track.undone ?? []).filter((time) => time > now - window), now];
    tracks[field] = { wanted, held: false, undone: undone.slice(-CORRECTIONS_BEFORE_STOP - 1) };
  }
  return { ...memory, tracks, notices };
}

export function isFoughtOver({ tracks }: Memory, field: Field): boolean {
  const track = tracks[field];
  return track !== undefined && !track.held && (track.undone?.length ?? 0) > CORRECTIONS_BEFORE_STOP;
}

export function fightOver({ intent }: Situation, field: Field): Finding {
  const culprit =
    field === 'attachment'
      ? 'If Terraform manages the app, add data_store_ids to its ignore_changes. Otherwise stop the other writer'
      : 'Stop the other writer, or commit its value';
  return {
    ...waiting(
      'DriftFight',
      `Another writer keeps undoing the store's ${field}.`,
      `${culprit}. Then run \`mcpop resume ${intent.name}\`.`,
    ),
    alert: {
      kind: 'ReconcileFailing',
      done: `Set it back ${CORRECTIONS_BEFORE_STOP} times, then stopped writing it.`,
    },
  };
}

export const WHY_SET = { drift: 'changed outside git', spec: 'to match the spec' };

/** The reason for a step that sets a field. */
export const whySet = ({ notices }: Memory, field: Field): string =>
  notices.some(({ kind, subject }) => kind === 'DriftCorrected' && subject === field)
    ? WHY_SET.drift
    : WHY_SET.spec;
