import type { Intent } from '../records/intent.ts';
import type { StoredStore } from '../records/stores.ts';
import { UserError } from '../runtime/errors.ts';
import { groupBy } from '../runtime/group.ts';
import { countOf, listOf } from '../runtime/text.ts';
import { collectionIdOf } from '../spec/defaults.ts';
import { secretsUsedBy } from '../spec/secrets-used.ts';
import type { ApplyOptions, Changes, Current, RouteChange, StoreChange } from './changes.ts';

const FREE_REMOVALS = 3;
const MAX_STORES = 2000;
const PROBLEMS_SHOWN = 50;

type Guard = (changes: Changes, current: Current, options: ApplyOptions) => string[];

const given = <T extends { where?: string }>(changes: T[]): T[] =>
  changes.filter(({ where }) => where !== undefined);

const ownership: Guard = ({ stores, routes }, _, { source }) =>
  [
    ...given(stores).map(({ where, intent, before }) => ({
      where,
      name: intent.name,
      owner: before?.intent.source,
    })),
    ...given(routes).map(({ where, intent, before }) => ({
      where,
      name: intent.name,
      owner: before?.value.source,
    })),
  ]
    .filter(({ owner }) => owner !== undefined && owner !== source)
    .map(
      ({ where, name, owner }) =>
        `${where}: ${name} belongs to the source ${owner}. Apply it with --source ${owner}, or give it another name.`,
    );

const readability: Guard = ({ stores }, current) => {
  const broken = new Map(current.stores.unreadable.map((record) => [record.id, record]));
  const blocked = stores.flatMap(({ intent }) => broken.get(intent.name) ?? []);
  return [
    ...blocked.map(({ id, message, isNewer }) =>
      isNewer ? message : `${message} Run \`mcpop forget ${id}\`, and the next apply adopts the store again.`,
    ),
    ...current.routes.unreadable.filter(({ isNewer }) => isNewer).map(({ message }) => message),
  ];
};

const placement: Guard = ({ stores }) =>
  stores.flatMap(({ where, intent: { name, spec }, before }) => {
    const { project, location } = before?.intent.spec ?? spec;
    if (project === spec.project && location === spec.location) return [];
    return `${where}: ${name} is in ${project}/${location}, and a store cannot change project or location. Add a store with a new name, and prune this one.`;
  });

const isNumber = (project: string): boolean => /^\d+$/.test(project);

/** A project's id and number cannot be told apart offline, so in one app they count as the same project. */
const mayBeSamePlace = ({ spec: a }: Intent, { spec: b }: Intent): boolean =>
  a.project === b.project || (isNumber(a.project) !== isNumber(b.project) && a.app === b.app);

/** A store holds the connector that it wants, and each that it has yet to retire. */
const claims: Guard = ({ stores }, current) => {
  const changed = new Set(stores.map(({ before }) => before));
  const others = current.stores.stores.filter((store) => !changed.has(store));
  const all: { intent: Intent; before?: StoredStore; where?: string }[] = [
    ...stores,
    ...others.map((before) => ({ intent: before.intent, before })),
  ];
  const held = all.flatMap(({ intent, before, where }) => {
    const wanted = collectionIdOf(intent.name, intent.spec);
    const ids = new Set([
      wanted,
      ...(before?.status.memory.owned ?? []).map(({ collectionId }) => collectionId),
    ]);
    return [...ids].map((id) => ({ id, intent, where: id === wanted ? where : undefined }));
  });
  return [...groupBy(held, ({ id, intent }) => `${intent.spec.location}/${id}`).values()].flatMap(
    (claimants) =>
      given(claimants).flatMap(({ id, intent, where }) => {
        const rival = claimants.find(
          (other) => other.intent !== intent && mayBeSamePlace(intent, other.intent),
        )?.intent;
        return rival
          ? `${where}: ${intent.name} claims the collection ${id}, which ${rival.name} (source ${rival.source}) holds.`
          : [];
      }),
  );
};

const replacesAndDeletes = ({ intent, before }: StoreChange): boolean =>
  before !== undefined &&
  intent.spec.onRemove === 'delete' &&
  collectionIdOf(intent.name, intent.spec) !== collectionIdOf(before.intent.name, before.intent.spec);

const removals: Guard = ({ stores, routes }, _, { prune, allowRemovals }) => {
  const isEmpty = given<StoreChange | RouteChange>([...stores, ...routes]).length === 0;
  if (isEmpty) {
    const count = [...stores, ...routes].filter(({ kind }) => kind === 'prune').length;
    const hint = prune ? ` To remove everything, pass --allow-removals ${count}.` : '';
    return prune && allowRemovals !== undefined && allowRemovals >= count
      ? []
      : [`The input holds no specs.${hint}`];
  }
  // What git had already switched off was approved there.
  const counted = stores.filter(
    (change) => (change.kind === 'prune' || replacesAndDeletes(change)) && change.before?.intent.spec.enabled,
  );
  const limit = allowRemovals ?? FREE_REMOVALS;
  if (counted.length <= limit) return [];
  const names = listOf(counted.map(({ intent }) => intent.name));
  return [
    `This would remove ${countOf(counted.length, 'store')} (${names}), and the limit is ${limit}. Commit \`enabled: false\` for them first, or pass --allow-removals ${counted.length}.`,
  ];
};

const freshness: Guard = (_, { source: { revisions } }, { revision, isAncestor, source }) => {
  const last = revisions.at(-1);
  if (!revision || !last || revision.sha === last.sha) return [];
  const wasApplied = revisions.some(({ sha }) => sha === revision.sha);
  // An old checkout lacks the newer commit, so where git cannot tell, the commits' times decide.
  const isEarlier = (): boolean =>
    !isAncestor?.(last.sha, revision.sha) && (revision.committedAt ?? Infinity) < (last.committedAt ?? 0);
  if (!wasApplied && !isAncestor?.(revision.sha, last.sha) && !isEarlier()) return [];
  return [
    `The commit ${revision.sha} is older than ${last.sha}, which the source ${source} has applied. To go back, commit a revert.`,
  ];
};

const secrets: Guard = ({ stores, routes }, _, { isCloud }) =>
  [...given(stores), ...given(routes)]
    .filter(({ intent }) => isCloud && secretsUsedBy(intent.spec).some((ref) => 'env' in ref))
    .map(({ where }) => `${where}: an {env: …} secret works only in embedded mode. Use {secretManager: …}.`);

const size: Guard = ({ stores }, _, { source }) => {
  const count = stores.filter(({ intent }) => !intent.pruned).length;
  return count > MAX_STORES
    ? [
        `The source ${source} would have ${count} stores, and the limit is ${MAX_STORES}. Split it with --source.`,
      ]
    : [];
};

/** Throws with every reason to refuse the changes. */
export function guard(changes: Changes, current: Current, options: ApplyOptions): void {
  const problems = [freshness, ownership, readability, placement, claims, removals, secrets, size].flatMap(
    (check) => check(changes, current, options),
  );
  if (problems.length === 0) return;
  const more = problems.length > PROBLEMS_SHOWN ? [`And ${problems.length - PROBLEMS_SHOWN} more.`] : [];
  throw new UserError([...problems.slice(0, PROBLEMS_SHOWN), ...more, 'Nothing was applied.'].join('\n'));
}
