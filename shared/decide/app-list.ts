import type { App } from '../gemini/resources.ts';
import { shortDigestOf } from '../runtime/digest.ts';
import { without } from '../runtime/names.ts';

export interface ListChange {
  kind: 'attach' | 'detach';
  dataStoreId: string;
}

export const companionsOf = (app: string): string[] =>
  [1, 2].map((n) => `mcpop-companion-${shortDigestOf(app).slice(0, 8)}-${n}`);

/** The companions that `list` would add to the app. */
export const newCompanionsIn = (list: readonly string[], app: App): string[] =>
  without(companionsOf(app.id), app.dataStoreIds).filter((id) => list.includes(id));

/**
 * The lists to offer Google, in order, so that an app has these changes and keeps all else. None if it has them.
 * Google refuses a list of one and may refuse an empty one, so empty companion stores pad it.
 */
export function listsFor({ id, dataStoreIds }: App, changes: readonly ListChange[]): string[][] {
  const idsTo = (kind: ListChange['kind']): string[] =>
    changes.filter((change) => change.kind === kind).map(({ dataStoreId }) => dataStoreId);
  const added = without([...new Set(idsTo('attach'))], dataStoreIds);
  const kept = without(dataStoreIds, idsTo('detach'));
  if (added.length === 0 && kept.length === dataStoreIds.length) return [];

  const list = [...kept, ...added];
  const companions = companionsOf(id);
  const padded = [...list, ...without(companions, list)].slice(0, Math.max(2, list.length));
  return without(list, companions).length === 0 ? [[], padded] : [padded];
}
