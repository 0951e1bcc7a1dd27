import colors from 'picocolors';
import type { Backlog } from '../shared/operator/backlog.ts';
import type { StoreView } from '../shared/operator/view.ts';
import { PHASES, type Phase } from '../shared/records/status.ts';
import { groupBy } from '../shared/runtime/group.ts';
import { namesOf } from '../shared/runtime/names.ts';
import { countOf, listOf } from '../shared/runtime/text.ts';
import { plain } from './output.ts';
import { table } from './table.ts';

const COLOR_OF: Record<Phase, (text: string) => string> = {
  Ready: colors.green,
  Progressing: colors.cyan,
  Removing: colors.cyan,
  Waiting: colors.yellow,
  Off: colors.magenta,
  Failed: colors.red,
};

export const phaseText = (phase: Phase): string => COLOR_OF[phase](phase);

export function tally(views: readonly StoreView[]): string {
  const byPhase = groupBy(views, ({ phase }) => phase);
  const counts = PHASES.filter((phase) => byPhase.has(phase)).map(
    (phase) => `${byPhase.get(phase)?.length} ${phase}`,
  );
  const total = countOf(views.length, 'store');
  return counts.length > 0 ? `${total}: ${counts.join(', ')}` : total;
}

const actionsText = ({ enabledActions, heldActions }: StoreView): string =>
  `${enabledActions.length}${heldActions.length > 0 ? ` (${heldActions.length} held)` : ''}`;

export const statusTable = (views: readonly StoreView[]): string =>
  table(
    ['NAME', 'APP', 'PHASE', 'HEALTH', 'ACTIONS', 'REASON'],
    views.map((view) => [
      plain(view.name),
      view.app ?? '',
      phaseText(view.phase),
      view.health,
      actionsText(view),
      view.reason === 'Ready' ? '' : view.reason,
    ]),
  );

/** Stores that say the same thing share a line. */
function remarks(views: readonly StoreView[]): string[] {
  const troubled = views.filter(
    ({ phase, incidents, message }) => message && (phase !== 'Ready' || incidents.length > 0),
  );
  return [...groupBy(troubled, ({ message }) => message)].map(
    ([message, group]) => `${colors.bold(listOf(namesOf(group)))}: ${plain(message)}`,
  );
}

const backlogText = ({ routes }: Backlog): string[] =>
  routes.flatMap(({ route, messages, error }) =>
    error
      ? `${colors.bold(`Alert route ${route}`)}: ${countOf(messages, 'message')} waiting: ${plain(error)}`
      : [],
  );

export function fleetText(
  views: readonly StoreView[],
  backlog: Backlog,
  lastLine: string = tally(views),
): string {
  const sections = [
    views.length > 0 ? statusTable(views) : '',
    [...remarks(views), ...backlogText(backlog)].join('\n'),
    lastLine,
  ];
  return sections.filter(Boolean).join('\n\n');
}

/** The first condition only says whether it is Ready. A store with no other speaks for itself. */
function explanationsOf(view: StoreView): { reason: string; message: string; nextStep?: string }[] {
  if (view.conditions.length > 1) return view.conditions.slice(1);
  return view.phase === 'Ready' ? [] : [view];
}

export function storeText(view: StoreView): string {
  const unconfirmed = new Set(view.unconfirmedActions);
  const rows: [string, string | undefined][] = [
    ['Name', view.name],
    ['Phase', view.phase],
    ['Health', [view.health, view.healthDetail].filter(Boolean).join(': ')],
    ['App', view.app && `${view.project}/${view.location}/${view.app}`],
    ['Collection', view.collectionId],
    ['Server', view.url],
    ['Generation', `${view.generation} (the operator has seen ${view.observedGeneration})`],
    ['Source', view.source && [view.source, view.commit].filter(Boolean).join(' at ')],
    ['Asks first', view.enabledActions.filter((name) => !unconfirmed.has(name)).join(', ')],
    ['Unconfirmed', view.unconfirmedActions.join(', ')],
    ['Held', view.heldActions.map(({ name, reason }) => `${name} (${reason})`).join(', ')],
    ['Tools loaded', view.toolsLoaded && `${view.toolsLoaded.by}, ${view.toolsLoaded.at}`],
    ['Credentials', view.credentialsVersion],
    ['Last recorded', view.checkedAt],
  ];
  const facts = rows.flatMap(([label, value]) =>
    value
      ? `${colors.bold(label.padEnd(14))} ${label === 'Phase' ? phaseText(view.phase) : plain(value)}`
      : [],
  );
  return [
    facts.join('\n'),
    ...explanationsOf(view).map(
      ({ reason, message, nextStep }) =>
        `${colors.bold(reason)}: ${plain(message)}\n  Next: ${plain(nextStep ?? '')}`,
    ),
  ].join('\n\n');
}
