import { listsFor, newCompanionsIn } from '../decide/app-list.ts';
import type { App } from '../gemini/resources.ts';
import { GoogleError } from '../google/failure.ts';
import { without } from '../runtime/names.ts';
import { appShows, type Bench, readApp } from './bench.ts';

const isScratch = ({ target }: Bench, id: string): boolean => id.startsWith(target.prefix);

async function detachWithCompanions(bench: Bench, ours: string[]): Promise<void> {
  const { gemini, target, made } = bench;
  const changes = ours.map((dataStoreId) => ({ kind: 'detach' as const, dataStoreId }));
  const padded = (app: App): string[] => listsFor(app, changes).at(-1) ?? app.dataStoreIds;
  const before = await readApp(bench);
  for (const id of newCompanionsIn(padded(before), before)) {
    await gemini.ensureEmptyDataStore(target, id);
    made.companions.add(id);
  }
  await gemini.setAppStores(target, padded(await readApp(bench)));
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
