import { shortDigestOf } from '../runtime/digest.ts';
import type { Doc, State } from '../state/state.ts';
import { type Member, sources } from './fleet.ts';
import { type Intent, intents } from './intent.ts';
import { decode, listRecords, type Stored, Unreadable } from './records.ts';
import { newStatus, type Status, statuses } from './status.ts';

export interface StoreRecord {
  intent: Intent;
  status: Status;
}

/** A store's two records, with the versions that a write to either must name. */
export interface StoredStore extends StoreRecord {
  intentRead: { id: string; version: string };
  statusRead?: { id: string; version: string };
}

/** Whether the status speaks of the latest that people have asked for. */
export const isCurrent = ({ intent, status }: StoreRecord): boolean =>
  intent.serial === status.observedSerial;

function join(intentDoc: Doc, statusDoc: Doc | undefined): StoredStore | Unreadable {
  const intent = decode(intents, intentDoc);
  if (intent instanceof Unreadable) return intent;
  const status = statusDoc && decode(statuses, statusDoc);
  if (status instanceof Unreadable) return status;
  return {
    intent: intent.value,
    status: status?.value ?? newStatus(),
    intentRead: keyOf(intent),
    statusRead: status && keyOf(status),
  };
}

const keyOf = ({ id, version }: Stored<unknown>): StoredStore['intentRead'] => ({ id, version });

export interface StoreListing {
  stores: StoredStore[];
  unreadable: Unreadable[];
}

const sortOut = (all: (StoredStore | Unreadable)[]): StoreListing => ({
  stores: all.filter((store): store is StoredStore => !(store instanceof Unreadable)),
  unreadable: all.filter((store) => store instanceof Unreadable),
});

/** Names that have no record are left out. */
export async function readStores(state: State, names: readonly string[]): Promise<StoreListing> {
  if (names.length === 0) return sortOut([]);
  const docs = await state.read(
    names.flatMap((id) => [intents, statuses].map(({ collection }) => ({ collection, id }))),
  );
  return sortOut(
    names.flatMap((_, index) => {
      const intentDoc = docs[2 * index];
      return intentDoc ? [join(intentDoc, docs[2 * index + 1])] : [];
    }),
  );
}

export async function readStore(state: State, name: string): Promise<StoredStore | undefined> {
  const { stores, unreadable } = await readStores(state, [name]);
  if (unreadable[0]) throw unreadable[0];
  return stores[0];
}

export async function listStores(state: State): Promise<StoreListing> {
  const [intentDocs, statusDocs] = await Promise.all([
    state.list(intents.collection),
    state.list(statuses.collection),
  ]);
  const statusOf = new Map(statusDocs.map((doc) => [doc.id, doc]));
  return sortOut(intentDocs.map((doc) => join(doc, statusOf.get(doc.id))));
}

export async function readRoster(state: State): Promise<Member[]> {
  const { records, unreadable } = await listRecords(state, sources);
  if (unreadable.length === 0) return records.flatMap(({ value }) => value.members);
  // A damaged roster must not stop its stores. Their own records say the same, at one read each.
  return (await listRecords(state, intents)).records.map(({ value }) => memberOf(value));
}

export const projectKeyOf = (project: string): string => shortDigestOf(project);
export const originKeyOf = (url: string): string => shortDigestOf(URL.parse(url)?.origin ?? url);

export const memberOf = ({ name, spec, pruned }: Intent): Member => ({
  name,
  project: projectKeyOf(spec.project),
  app: shortDigestOf([spec.project, spec.location, spec.app]),
  origin: originKeyOf(spec.server.url),
  leaving: pruned || undefined,
});
