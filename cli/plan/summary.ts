import type { Plan } from '../../shared/plan/model.ts';
import { countOf } from '../../shared/runtime/text.ts';

const EFFECTS = {
  create: 'to create',
  update: 'to update',
  replace: 'to replace',
  remove: 'to remove',
  rename: 'to rename',
  record: 'to record only',
  adopt: 'to adopt as they are',
  none: 'unchanged',
  orphan: 'not in the input',
};

const ROUTE_CHANGES = { add: 'to add', change: 'to change', prune: 'to remove' };

function tally(title: string, counts: [count: number, words: string][]): string[] {
  const parts = counts.filter(([count]) => count > 0).map(([count, words]) => `${count} ${words}`);
  return parts.length > 0 ? [`${title}: ${parts.join(', ')}.`] : [];
}

const counted = (kinds: string[], words: Record<string, string>): [number, string][] =>
  Object.entries(words).map(([kind, word]) => [kinds.filter((other) => other === kind).length, word]);

/** Our own words and numbers only, so it is safe as Markdown. */
export function summaryOf({ hasChanges, hasState, stores, routes }: Plan): string[] {
  const effects = stores.map(({ effect }) => effect);
  const routeChanges = routes.map(({ change }) => change);
  const gained = stores.flatMap(({ actions }) => actions.gained);
  const unconfirmed = gained.filter(({ confirmation }) => confirmation === 'none').length;
  const waiting = stores.filter(({ notes }) => notes.some(({ kind }) => kind === 'waiting')).length;
  return [
    ...(hasChanges ? [] : ['No changes.']),
    ...tally('Stores', counted(effects, EFFECTS)),
    ...tally('Actions', [
      [gained.length, `gained${unconfirmed > 0 ? ` (${unconfirmed} without confirmation)` : ''}`],
      [stores.flatMap(({ actions }) => actions.lost).length, 'lost'],
      [stores.flatMap(({ actions }) => actions.pending).length, 'pending'],
      [stores.flatMap(({ actions }) => actions.held).length, 'held'],
    ]),
    ...tally('Routes', counted(routeChanges, ROUTE_CHANGES)),
    ...(waiting > 0 ? [`${countOf(waiting, 'store')} will wait for a person.`] : []),
    ...(hasState
      ? []
      : ['There is no operator state here, so this compares with Google alone and cannot show removals.']),
  ];
}
