import { resolutionOf } from '../decide/incidents.ts';
import { FORGOTTEN } from '../decide/requests.ts';
import { sources } from '../records/fleet.ts';
import { appendHistory } from '../records/history.ts';
import { intents, isStoreName } from '../records/intent.ts';
import { enqueueAlert } from '../records/outbox.ts';
import { commitFresh, decode, listRecords, put, remove, type Table, Unreadable } from '../records/records.ts';
import { statuses } from '../records/status.ts';
import type { Doc, State, Write } from '../state/state.ts';
import { type Asker, noSuchStore } from './overrides.ts';

/** A damaged record may be dropped. One from a later release may not. */
function valueOf<T>(table: Table<T>, doc: Doc | undefined): T | undefined {
  const record = doc && decode(table, doc);
  if (!(record instanceof Unreadable)) return record?.value;
  if (record.isNewer) throw record;
  return undefined;
}

async function leaveRosters(state: State, name: string): Promise<Write[]> {
  return (await listRecords(state, sources)).records.flatMap((source) => {
    const members = source.value.members.filter((member) => member.name !== name);
    return members.length < source.value.members.length
      ? put(sources, source.id, { ...source.value, members }, source)
      : [];
  });
}

/** Drops a store's records and resolves its incidents. */
export function forgetStore(state: State, name: string, { actor, now }: Asker): Promise<void> {
  if (!isStoreName(name)) throw noSuchStore(name);
  return commitFresh(state, async () => {
    const [intentDoc, statusDoc] = await state.read(
      [intents, statuses].map(({ collection }) => ({ collection, id: name })),
    );
    if (!intentDoc && !statusDoc) throw noSuchStore(name);
    const [intent, status] = [valueOf(intents, intentDoc), valueOf(statuses, statusDoc)];
    const at = Math.max(now, (status?.lastEventAt ?? 0) + 1);
    const resolutions =
      intent && status?.incidents.map((incident) => resolutionOf(intent, incident, FORGOTTEN));
    const entry = { at, store: name, actor, generation: intent?.generation ?? 0 };
    const writes = [
      ...(intentDoc ? [remove(intents, intentDoc)] : []),
      ...(statusDoc ? [remove(statuses, statusDoc)] : []),
      ...(await leaveRosters(state, name)),
      ...(resolutions ?? []).map((alert) => enqueueAlert({ ...alert, at })),
      appendHistory({ ...entry, step: 'forget', reason: FORGOTTEN, actions: [] }, 'forget'),
    ];
    return { writes, result: undefined };
  });
}
