import {
  changesSomething,
  type Note,
  type Plan,
  type QuotaPlan,
  type StorePlan,
} from '../../shared/plan/model.ts';
import { groupBy } from '../../shared/runtime/group.ts';
import { countOf, listOf, oneLine } from '../../shared/runtime/text.ts';

// A plan as headed groups of marked lines, most pressing first. Each format only dresses these.

export type Mark = '+' | '-' | '~' | '!' | '#';

export interface Block {
  title: string;
  lines: { mark: Mark; text: string }[];
}

const MARKS: Record<Note['kind'], Mark> = {
  redirect: '!',
  secret: '!',
  reauthorize: '!',
  duplicate: '!',
  hold: '!',
  waiting: '!',
  server: '!',
  quota: '!',
  create: '+',
  attach: '+',
  gain: '+',
  unconfirmed: '+',
  pending: '+',
  companion: '+',
  remove: '-',
  detach: '-',
  loss: '-',
  replace: '~',
  rename: '~',
  setting: '~',
  reload: '~',
  spec: '~',
  assumption: '#',
};

/** In the order of the listing, so that a cut takes the mildest. */
const TITLES = {
  remove: 'will be removed',
  replace: 'will be replaced',
  update: 'will be updated',
  create: 'will be created',
  rename: 'will be renamed, with no write to Google',
  record: 'will be recorded, with no write to Google for now',
  adopt: 'will be adopted as it is',
  none: 'is unchanged',
};

const ROUTE_TITLES = { add: 'will be added', change: 'will be changed', prune: 'will be removed' };

const linesOf = (notes: Note[]): Block['lines'] =>
  notes.map(({ kind, message }) => ({
    mark: MARKS[kind],
    text: kind === 'waiting' ? `Needs a person. ${message}` : message,
  }));

const at = (where: string | undefined): string => (where ? ` (${oneLine(where)})` : '');

const isListed = (store: StorePlan): boolean =>
  changesSomething(store) || store.notes.some(({ kind }) => kind !== 'assumption');

const storesAndRoutesOf = ({ stores, routes }: Plan): (StorePlan | Plan['routes'][number])[] => [
  ...stores,
  ...routes.map((route) => ({ ...route, name: `route ${route.name}` })),
];

/** Every redirect in the plan, to be shown where it cannot be missed. */
export function alarmOf(plan: Plan): Block | undefined {
  const lines = storesAndRoutesOf(plan).flatMap(({ name, notes }) =>
    notes
      .filter(({ kind }) => kind === 'redirect')
      .map(({ message }) => ({ mark: MARKS.redirect, text: `${name}: ${message}` })),
  );
  if (lines.length === 0) return undefined;
  return { title: 'WARNING: this redirects secrets or data. Check each destination.', lines };
}

function quotaTitle({ project, location, added, deleted, inUse }: QuotaPlan): string {
  const total = inUse === undefined ? '' : `, which makes at least ${inUse + added - deleted}`;
  return `Quota in ${project}/${location}: ${countOf(added, 'data store')} added and ${deleted} deleted${total}`;
}

/** What was assumed about the stores that have no block of their own, once for each assumption. */
function assumedOf(stores: StorePlan[]): Block[] {
  const assumed = stores.flatMap(({ name, notes }) => notes.map(({ message }) => ({ name, message })));
  const lines = [...groupBy(assumed, ({ message }) => message.replace(/ \(.*\)/, ''))].map(
    ([text, group]) => ({
      mark: MARKS.assumption,
      text: `${listOf(group.map(({ name }) => name))}: ${text}`,
    }),
  );
  return lines.length > 0 ? [{ title: 'Assumed of the unchanged stores', lines }] : [];
}

function orphansOf(plan: Plan): Block[] {
  const names = storesAndRoutesOf(plan)
    .filter(({ change }) => change === 'orphan')
    .map(({ name }) => name);
  const title = 'Not in the input, and kept without --prune';
  return names.length > 0 ? [{ title, lines: [{ mark: '#', text: listOf(names, 50) }] }] : [];
}

export const storeBlocksOf = ({ stores }: Plan): Block[] =>
  Object.entries(TITLES).flatMap(([effect, title]) =>
    stores
      .filter((store) => store.effect === effect && isListed(store))
      .map(({ name, where, notes }) => ({ title: `${name} ${title}${at(where)}`, lines: linesOf(notes) })),
  );

export const fleetBlocksOf = (plan: Plan): Block[] => [
  ...Object.entries(ROUTE_TITLES).flatMap(([change, title]) =>
    plan.routes
      .filter((route) => route.change === change)
      .map(({ name, where, notes }) => ({
        title: `Route ${name} ${title}${at(where)}`,
        lines: linesOf(notes),
      })),
  ),
  ...plan.apps.map(({ project, location, app, storesBefore, storesAfter, notes }) => ({
    title: `Data stores in the app ${project}/${location}/${oneLine(app)}: ${storesBefore} → ${storesAfter}`,
    lines: linesOf(notes),
  })),
  ...plan.quota.map((quota) => ({ title: quotaTitle(quota), lines: linesOf(quota.notes) })),
  ...orphansOf(plan),
  ...assumedOf(plan.stores.filter((store) => !isListed(store))),
];
