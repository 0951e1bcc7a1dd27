import type { Revision, Source } from '../records/fleet.ts';
import type { Intent, RouteIntent } from '../records/intent.ts';
import type { Listing, Stored } from '../records/records.ts';
import type { StoredStore, StoreListing } from '../records/stores.ts';
import { sameJson, shortDigestOf } from '../runtime/digest.ts';
import { collectionIdOf } from '../spec/defaults.ts';
import type { Located, Specs } from '../spec/load.ts';
import type { Store, StoreSpec } from '../spec/store.ts';

/** What is recorded now. */
export interface Current {
  stores: StoreListing;
  routes: Listing<RouteIntent>;
  source: Source;
}

export interface ApplyOptions {
  source: string;
  prune: boolean;
  allowRemovals?: number;
  revision?: Revision;
  /** Whether the first commit is an ancestor of the second. Undefined if git cannot tell. */
  isAncestor?: (older: string, newer: string) => boolean | undefined;
  /** In the cloud, `env` secrets are refused. */
  isCloud: boolean;
  actor: string;
  now: number;
}

export interface StoreChange {
  /** `orphan`: gone from the input, and left alone for want of --prune. */
  kind: 'add' | 'change' | 'rename' | 'prune' | 'unchanged' | 'orphan';
  intent: Intent;
  before?: StoredStore;
  /** File and line, when the input has it. */
  where?: string;
}

export interface RouteChange {
  kind: 'add' | 'change' | 'prune' | 'unchanged' | 'orphan';
  intent: RouteIntent;
  before?: Stored<RouteIntent>;
  where?: string;
}

export interface Changes {
  stores: StoreChange[];
  routes: RouteChange[];
}

export const isChange = ({ kind }: StoreChange | RouteChange): boolean =>
  kind !== 'unchanged' && kind !== 'orphan';

export const connectorKeyOf = (name: string, spec: StoreSpec): string =>
  [spec.project, spec.location, collectionIdOf(name, spec)].join('/');

function changeTo(
  { metadata: { name, labels }, spec, where }: Located<Store>,
  before: StoredStore | undefined,
  options: ApplyOptions,
): StoreChange {
  const { source, revision, now } = options;
  const given = { name, source, labels, spec, commit: revision?.sha, pruned: false };
  if (!before)
    return {
      kind: 'add',
      where,
      intent: { ...given, uid: shortDigestOf([source, name, now]), generation: 1, serial: 1, actionsOff: [] },
    };

  const old = before.intent;
  const isRename = old.name !== name;
  const isSameSpec = sameJson(old.spec, spec) && !old.pruned;
  if (isSameSpec && !isRename && sameJson(old.labels, labels))
    return { kind: 'unchanged', where, before, intent: old };
  const firstName = old.formerName ?? (isRename ? old.name : undefined);
  // Overrides come along untouched: a commit never clears one.
  const intent = {
    ...old,
    ...given,
    formerName: spec.displayName === undefined ? firstName : undefined,
    generation: old.generation + Number(!isSameSpec),
    serial: old.serial + 1,
  };
  return { kind: isRename ? 'rename' : 'change', where, before, intent };
}

function storeChanges(current: Current, input: Specs, options: ApplyOptions): StoreChange[] {
  const recorded = new Map(current.stores.stores.map((store) => [store.intent.name, store]));
  const named = new Set(input.stores.map(({ metadata }) => metadata.name));
  const absent = new Set(
    current.stores.stores.filter(({ intent }) => intent.source === options.source && !named.has(intent.name)),
  );
  const absentByConnector = new Map(
    [...absent].map((store) => [connectorKeyOf(store.intent.name, store.intent.spec), store]),
  );

  const given = input.stores.map((store) => {
    const before =
      recorded.get(store.metadata.name) ??
      absentByConnector.get(connectorKeyOf(store.metadata.name, store.spec));
    if (before) absent.delete(before);
    return changeTo(store, before, options);
  });
  const leftOut = [...absent].map((before): StoreChange => {
    const { intent } = before;
    if (intent.pruned) return { kind: 'unchanged', before, intent };
    if (!options.prune) return { kind: 'orphan', before, intent };
    const commit = options.revision?.sha;
    return {
      kind: 'prune',
      before,
      intent: {
        ...intent,
        pruned: true,
        commit,
        generation: intent.generation + 1,
        serial: intent.serial + 1,
      },
    };
  });
  return [...given, ...leftOut];
}

function routeChanges(current: Current, input: Specs, { source, prune }: ApplyOptions): RouteChange[] {
  const recorded = new Map(current.routes.records.map((route) => [route.id, route]));
  const given = input.routes.map(({ metadata: { name }, spec, where }): RouteChange => {
    const before = recorded.get(name);
    recorded.delete(name);
    const intent = { name, source, spec };
    if (!before) return { kind: 'add', intent, where };
    return { kind: sameJson(before.value.spec, spec) ? 'unchanged' : 'change', intent, before, where };
  });
  const leftOut = [...recorded.values()].filter(({ value }) => value.source === source);
  return [
    ...given,
    ...leftOut.map((before): RouteChange => ({
      kind: prune ? 'prune' : 'orphan',
      intent: before.value,
      before,
    })),
  ];
}

/** What an apply would record. Pure, and unguarded: see `guard`. */
export const changesFor = (current: Current, input: Specs, options: ApplyOptions): Changes => ({
  stores: storeChanges(current, input, options),
  routes: routeChanges(current, input, options),
});
