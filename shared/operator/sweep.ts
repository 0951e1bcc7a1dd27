import type { Window } from '../decide/due.ts';
import { ONLY, sources, sweeps } from '../records/fleet.ts';
import { intents } from '../records/intent.ts';
import { deliveries, outbox } from '../records/outbox.ts';
import { getOrEmpty, listRecords, put } from '../records/records.ts';
import { readRoster } from '../records/stores.ts';
import { MINUTE } from '../runtime/clock.ts';
import type { State } from '../state/state.ts';
import { type Instance, wakeAlerts } from './instance.ts';
import { publishShards } from './messages.ts';
import { reviseNetworkIncident } from './network-incident.ts';

/** Done here and not as each removal ends, where a whole fleet would contend for one record. */
async function dropRemovedMembers(state: State): Promise<void> {
  for (const source of (await listRecords(state, sources)).records) {
    const leaving = source.value.members.filter((member) => member.leaving);
    if (leaving.length === 0) continue;
    const docs = await state.read(leaving.map(({ name }) => ({ collection: intents.collection, id: name })));
    const gone = new Set(leaving.filter((_, index) => !docs[index]));
    const members = source.value.members.filter((member) => !gone.has(member));
    if (gone.size > 0) await state.commit([put(sources, source.id, { ...source.value, members }, source)]);
  }
}

async function hasUndeliveredAlerts(state: State): Promise<boolean> {
  const found = await Promise.all(
    [outbox, deliveries].map(({ collection }) => state.list(collection, { limit: 1 })),
  );
  return found.flat().length > 0;
}

/** Sets off all that may be due in a window. */
export async function tick(instance: Instance, window: Window): Promise<{ stores: number; shards: number }> {
  const { state, bus } = instance;
  const members = await readRoster(state);
  const shards = await publishShards(bus, members, window);
  await reviseNetworkIncident(instance);
  if (members.some(({ leaving }) => leaving)) await dropRemovedMembers(state);
  if (await hasUndeliveredAlerts(state)) await wakeAlerts(instance);
  return { stores: members.length, shards };
}

/** Ticks for the time since the last sweep. The window moves on only once it is published, so none is lost. */
export async function sweep(instance: Instance): Promise<void> {
  const { state, clock, log } = instance;
  const { value, read } = await getOrEmpty(state, sweeps, ONLY);
  const to = clock.now();
  const counts = await tick(instance, { from: Math.min(value.until ?? to - MINUTE, to), to });
  await state.commit([put(sweeps, ONLY, { until: to }, read)]);
  log({ severity: 'INFO', event: 'sweep', message: `Swept ${counts.stores} stores`, ...counts });
}
