import type { Memory } from '../records/memory.ts';
import { isCurrent, type StoreRecord } from '../records/stores.ts';
import { learnCatalogue } from './catalogue.ts';
import { compare, type Comparisons, learnDrift } from './drift.ts';
import { learnNotices } from './notices.ts';
import type { Observation } from './observation.ts';
import { learnOwnership } from './ownership.ts';
import { remembered, select, type Selection } from './selection.ts';
import { learnTrouble } from './setbacks.ts';
import { type Situation, situationOf } from './situation.ts';
import { learnTools } from './tool-list.ts';
import { learnHealth } from './verdict.ts';

/** All that the rules read. */
export interface Facts extends Situation {
  memory: Memory;
  selection: Selection;
  compared: Comparisons;
}

/** Anything new from a person ends every backoff and every stop. */
function withStopsLifted(record: StoreRecord): Memory {
  const { memory } = record.status;
  if (isCurrent(record)) return memory;
  const tracks = Object.entries(memory.tracks).map(
    ([field, { wanted, held }]) => [field, { wanted, held }] as const,
  );
  return {
    ...memory,
    setbacks: [],
    tracks: Object.fromEntries(tracks),
    reload: { ...memory.reload, miss: memory.reload.miss?.refused ? memory.reload.miss : undefined },
    progressingSince: undefined,
    unreadySince: undefined,
  };
}

/** Each line may read what the lines before it learned. */
export function gatherFacts(record: StoreRecord, seen: Observation, now: number): Facts {
  const { intent } = record;
  const before = learnOwnership(intent, withStopsLifted(record), seen, now);
  const situation = situationOf(intent, before, seen, now);

  let memory = learnTrouble(intent, before, seen);
  memory = learnTools(situation, memory);
  memory = { ...memory, health: learnHealth(intent, memory.health, situation.served, situation.probe, now) };
  memory = learnCatalogue(situation, memory);
  const selection = select(situation, memory);
  if (situation.connector) memory = { ...memory, ...remembered(selection, memory) };
  const compared = compare(situation, memory, selection);
  memory = learnDrift(situation, before, memory, compared);
  memory = learnNotices(situation, before, memory, selection);
  return { ...situation, memory, selection, compared };
}
