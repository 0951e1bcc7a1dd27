import { appShows, type Bench, readApp, wantedOn } from './bench.ts';
import type { Answer } from './questions.ts';
import { NotTested } from './results.ts';
import { Scratch } from './scratch.ts';

// An app's list has no etag, so each write follows its own read at once, and adds or drops only scratch ids.

const ONE_STORE =
  'The app has one store. Google refuses a list of one, so a scratch store could not leave again';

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
