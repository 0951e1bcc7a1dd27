import { companionsOf, listsFor } from '../decide/app-list.ts';
import { without } from '../decide/names.ts';
import type { App } from '../gemini/resources.ts';
import { GoogleError } from '../google/failure.ts';
import { type Bench, readApp, Scratch, wantedOn } from './bench.ts';
import { SETTLE_MS } from './patience.ts';
import { type Answer, NotTested } from './questions.ts';

// An app's list has no etag, so each write follows its own read at once, and adds or drops only scratch ids.

const ONE_STORE =
  'The app has one store. Google refuses a list of one, so a scratch store could not leave again';

const isScratch = ({ target }: Bench, id: string): boolean => id.startsWith(target.prefix);

const appShows = (bench: Bench, test: (ids: string[]) => boolean): Promise<boolean> =>
  bench.patience.poll(async () => test((await readApp(bench)).dataStoreIds), Boolean, SETTLE_MS);

/** Asks an empty app to stay empty. If even that is refused, what is attached could never leave. */
async function padEmptyApp(bench: Bench): Promise<string> {
  const { gemini, target, patience, results, made } = bench;
  const stayEmpty = async (): Promise<void> => {
    if ((await readApp(bench)).dataStoreIds.length === 0) await gemini.setAppStores(target, []);
  };
  if (await patience.isRefused(stayEmpty)) {
    results.answer('emptyAppList', 'refused');
    throw new NotTested('This app could not be emptied again. Try one that has two stores or more');
  }
  const id = `${target.prefix}-pad`;
  made.padding = id;
  await patience.insist(() => gemini.ensureEmptyDataStore(target, id));
  return id;
}

export async function attach(bench: Bench, store: Scratch): Promise<Answer<'attach'>> {
  const { gemini, target, patience } = bench;
  const { dataStoreId, enabled } = await store.read();
  if (enabled.length > 0) throw new NotTested("The scratch store's actions could not be switched off first");
  const padding = (await readApp(bench)).dataStoreIds.length === 0 ? [await padEmptyApp(bench)] : [];
  const write = async (): Promise<void> => {
    const { dataStoreIds: ids } = await readApp(bench);
    if (ids.includes(dataStoreId)) return;
    if (ids.length === 1) throw new NotTested(ONE_STORE);
    await gemini.setAppStores(target, [...ids, dataStoreId, ...padding]);
  };
  if (await patience.isRefused(write)) return 'refused';
  return (await appShows(bench, (ids) => ids.includes(dataStoreId))) ? 'taken' : 'ignored';
}

/** Takes every scratch store out of the app. Where Google refuses what remains, it pads it as the operator does. */
export async function detachAll(bench: Bench): Promise<void> {
  const { gemini, target, patience, results } = bench;
  await patience.insist(async () => {
    const app = await readApp(bench);
    const ours = app.dataStoreIds.filter((id) => isScratch(bench, id));
    if (ours.length === 0) return;
    const kept = without(app.dataStoreIds, ours);
    if (kept.length >= 2) return gemini.setAppStores(target, kept);
    if (kept.length === 0) {
      const isRefused = await patience.isRefused(() => gemini.setAppStores(target, []));
      results.answer('emptyAppList', isRefused ? 'refused' : 'taken');
      if (!isRefused) return;
    }
    await detachWithCompanions(bench, ours);
  });
  if (await appShows(bench, (ids) => !ids.some((id) => isScratch(bench, id)))) return;
  throw new GoogleError({ class: 'terminal', code: 'ChangeIgnored', message: 'Google ignored the detach' });
}

async function detachWithCompanions(bench: Bench, ours: string[]): Promise<void> {
  const { gemini, target, made } = bench;
  const changes = ours.map((dataStoreId) => ({ kind: 'detach' as const, dataStoreId }));
  const padded = (app: App): string[] => listsFor(app, changes).at(-1) ?? app.dataStoreIds;
  const before = await readApp(bench);
  const missing = without(companionsOf(target.app), before.dataStoreIds);
  for (const id of missing.filter((companion) => padded(before).includes(companion))) {
    await gemini.ensureEmptyDataStore(target, id);
    made.companions.add(id);
  }
  await gemini.setAppStores(target, padded(await readApp(bench)));
}

export async function gatewaySelfAttach(bench: Bench): Promise<Answer<'gatewaySelfAttach'>> {
  const app = await readApp(bench);
  if (!app.hasGateway) throw new NotTested('The app has no Agent Gateway');
  if (app.dataStoreIds.length < 2) throw new NotTested('It needs an app with two stores or more');
  const store = new Scratch(bench, `${bench.target.prefix}-gateway`);
  await store.create(wantedOn(bench, app, { agentGateway: true }));
  const { dataStoreId } = await store.untilActive();
  // Google takes a patch only when the set-up has really ended.
  await store.enable([]);
  return `${await appShows(bench, (ids) => ids.includes(dataStoreId))}`;
}
