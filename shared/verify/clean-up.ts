import { attempt, GoogleError } from '../google/failure.ts';
import { messageOf } from '../runtime/errors.ts';
import type { Bench } from './bench.ts';
import { detachAll } from './detach.ts';
import { NotTested } from './results.ts';
import { Scratch } from './scratch.ts';

interface Leftover {
  /** The resource and its state. */
  what: string;
  why: string;
  /** What a person should do about it. */
  remedy: string;
}

export interface CleanUp {
  /** Google took the request to delete each of these. It may need some minutes to finish. */
  deleted: string[];
  left: Leftover[];
}

/** Why `work` failed, if it did. No failure may keep the rest of the clean-up from being tried. */
const troubleWith = (work: Promise<unknown>): Promise<string | undefined> =>
  work.then(() => undefined, messageOf);

/** Google deletes nothing that is still being made or has actions on. */
async function disarm(store: Scratch): Promise<void> {
  const connector = await store.untilSettled();
  if (!connector?.enabled.length || (await store.enable([])) === 'taken') return;
  throw new NotTested('Google would not switch its actions off');
}

async function remove({ gemini, patience }: Bench, store: Scratch): Promise<void> {
  if (!(await store.find())) throw new NotTested('Google never showed it, but its create may still land');
  const { failure } = await attempt(patience.insist(() => gemini.deleteConnector(store.ref)));
  // Either is the reply to a second try, when that to the first was lost.
  if (failure && failure.code !== 'IdLocked' && failure.httpStatus !== 404) throw new GoogleError(failure);
}

async function describe({ gemini, target }: Bench, store: Scratch): Promise<string> {
  const [{ value: connector }, { value: app }] = await Promise.all([
    attempt(gemini.getConnector(store.ref)),
    attempt(gemini.getApp(target)),
  ]);
  const name = `The store ${store.ref.collectionId}`;
  if (!connector || !app) return `${name}, in a state that could not be read`;
  const place = app.dataStoreIds.includes(connector.dataStoreId) ? 'still attached to' : 'not attached to';
  return `${name}, ${place} ${target.app}, with ${connector.enabled.join(', ') || 'no action'} enabled`;
}

/** `bench` must have a Patience that an interrupt does not stop. */
export async function cleanUp(bench: Bench): Promise<CleanUp> {
  const { made, target, raw, patience, say } = bench;
  const outcome: CleanUp = { deleted: [], left: [] };
  if (made.connectors.size === 0) return outcome;
  say('Cleaning up');
  const stores = [...made.connectors].map((id) => new Scratch(bench, id));
  const disarming = await Promise.all(stores.map((store) => troubleWith(disarm(store))));
  const detaching = await troubleWith(detachAll(bench));
  const remedy = `In the console of ${target.project} (${target.location}), take it out of the app if it is there, and delete it.`;

  for (const [index, store] of stores.entries()) {
    const trouble = await troubleWith(remove(bench, store));
    // The first failure is the cause of the later ones.
    const why = trouble && (disarming[index] ?? detaching ?? trouble);
    if (why) outcome.left.push({ what: await describe(bench, store), why, remedy });
    else outcome.deleted.push(store.ref.collectionId);
  }
  const { padding, companions } = made;
  if (padding) {
    const why = await troubleWith(patience.insist(() => raw.deleteDataStore(padding)));
    if (why) outcome.left.push({ what: `The empty data store ${padding}`, why, remedy });
    else outcome.deleted.push(padding);
  }
  for (const id of companions) {
    outcome.left.push({
      what: `The empty data store ${id}, made to pad the list of ${target.app}`,
      why: 'Google would not let the app have fewer than two stores',
      remedy: 'It holds nothing, and can be removed once the app has two stores of its own.',
    });
  }
  return outcome;
}
