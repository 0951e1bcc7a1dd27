import type { Change } from '../records/history.ts';
import { sameJson } from '../runtime/digest.ts';
import { inOnlyOne } from '../runtime/names.ts';
import { isPattern } from '../spec/patterns.ts';
import type { StoreSpec } from '../spec/store.ts';

/** The actions that joined or left a list, or whose pin changed. */
function actionsConcerned(before: StoreSpec['actions'] | undefined, after: StoreSpec['actions']): string[] {
  const listed = (['enable', 'exclude', 'allowUnconfirmed'] as const).flatMap((list) =>
    inOnlyOne(before?.[list] ?? [], after[list]),
  );
  const pinned = changedKeys(before?.pins ?? {}, after.pins);
  return [...new Set([...listed, ...pinned])].filter((name) => !isPattern(name));
}

function changedKeys(before: object, after: object): string[] {
  const [was, is] = [
    new Map<string, unknown>(Object.entries(before)),
    new Map<string, unknown>(Object.entries(after)),
  ];
  return [...new Set([...was.keys(), ...is.keys()])].filter((key) => !sameJson(was.get(key), is.get(key)));
}

/** History keeps the top-level fields that changed. Of a new store it keeps what decides who may call what. */
export function specChange(
  before: StoreSpec | undefined,
  after: StoreSpec,
): Pick<Change, 'before' | 'after' | 'actions'> {
  const actions = actionsConcerned(before?.actions, after.actions);
  if (!before) return { actions, after: { app: after.app, url: after.server.url, actions: after.actions } };
  const keys = changedKeys(before, after);
  const changedIn = (spec: StoreSpec): object =>
    Object.fromEntries(Object.entries(spec).filter(([key]) => keys.includes(key)));
  return { actions, before: changedIn(before), after: changedIn(after) };
}
