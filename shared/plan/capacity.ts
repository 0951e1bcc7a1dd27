import { listsFor, newCompanionsIn } from '../decide/app-list.ts';
import type { GeminiClient } from '../gemini/client.ts';
import { dataStoreIdOf, type Place, placeKeyOf } from '../gemini/resources.ts';
import { attempt } from '../google/failure.ts';
import { groupBy } from '../runtime/group.ts';
import { countOf, listOf } from '../runtime/text.ts';
import type { Forecast } from './forecast.ts';
import { type AppPlan, noteIf, type QuotaPlan } from './model.ts';

/** Google's pages give both 50 and 100 for an app. */
const STORES_IN_AN_APP = 50;
const DEFAULT_QUOTA = 100;

/** All of an app's attachments and detachments together, as the operator writes them. */
export function appPlansOf(forecasts: readonly Forecast[]): AppPlan[] {
  const moves = forecasts.flatMap(({ intent: { spec }, start, steps }) =>
    steps.flatMap((step) => {
      if (step.kind !== 'attach' && step.kind !== 'detach') return [];
      const app = start.seen.apps.get(step.app);
      return app ? { app, spec, step } : [];
    }),
  );
  return [...groupBy(moves, ({ app }) => app.name).values()].flatMap(([first, ...rest]) => {
    if (!first) return [];
    const { app, spec } = first;
    const changes = [first, ...rest].map(({ step }) => step);
    const [offered = app.dataStoreIds, fallback] = listsFor(app, changes);
    const companions = newCompanionsIn(offered, app);
    // Google may refuse an empty list, and stores that activate at different times are attached one by one.
    const [firstAlone = []] = app.dataStoreIds.length === 0 ? listsFor(app, [first.step]) : [];
    const padding = companions.length > 0 ? companions : newCompanionsIn(fallback ?? firstAlone, app);
    const [before, after] = [app.dataStoreIds.length, offered.length];
    return {
      project: spec.project,
      location: spec.location,
      app: app.id,
      storesBefore: before,
      storesAfter: after,
      companions,
      notes: [
        ...noteIf(
          padding.length,
          'companion',
          `${companions.length > 0 ? 'Gets' : 'May get'} ${countOf(padding.length, 'empty companion store')} (${listOf(padding)}), since Google refuses a list of fewer than two.`,
        ),
        ...noteIf(
          after > before && after > STORES_IN_AN_APP,
          'quota',
          `Google documents a limit of ${STORES_IN_AN_APP} or 100 data stores in an app.`,
        ),
      ],
    };
  });
}

/** The MCP stores, and whatever an app lists. Nothing else in a plan lists, so it does without the permission. */
async function countInUse(gemini: GeminiClient, place: Place): Promise<number | undefined> {
  const { value } = await attempt(Promise.all([gemini.listCollections(place), gemini.listApps(place)]));
  if (!value) return undefined;
  const [collections, apps] = value;
  return new Set([
    ...collections.flatMap(({ isCustomMcp, collectionId }) =>
      isCustomMcp ? dataStoreIdOf(collectionId) : [],
    ),
    ...apps.flatMap(({ dataStoreIds }) => dataStoreIds),
  ]).size;
}

/** For each place where data stores come or go. */
export async function quotaPlansOf(
  gemini: GeminiClient,
  forecasts: readonly Forecast[],
  apps: readonly AppPlan[],
): Promise<QuotaPlan[]> {
  const uses = [
    ...forecasts.flatMap(({ intent, steps }) =>
      steps.flatMap(({ kind }) =>
        kind === 'create' || kind === 'delete' ? { place: intent.spec, kind } : [],
      ),
    ),
    ...apps.flatMap((app) => app.companions.map(() => ({ place: app, kind: 'create' }))),
  ];
  const places = new Map(uses.map(({ place }) => [placeKeyOf(place), place]));
  const grouped = groupBy(uses, ({ place }) => placeKeyOf(place));
  return Promise.all(
    [...places].map(async ([key, { project, location }]) => {
      const kinds = (grouped.get(key) ?? []).map(({ kind }) => kind);
      const added = kinds.filter((kind) => kind === 'create').length;
      const inUse = await countInUse(gemini, { project, location });
      const notes = noteIf(
        added > 0 && (inUse ?? 0) + added > DEFAULT_QUOTA,
        'quota',
        `That is past the default quota of ${DEFAULT_QUOTA} a project. Unless it was raised (to 500 at most), some creates will wait.`,
      );
      return { project, location, added, deleted: kinds.length - added, inUse, notes };
    }),
  );
}
