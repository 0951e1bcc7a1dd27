import { hasFlags } from '../decide/catalogue.ts';
import { WHY_SET } from '../decide/drift.ts';
import { offByRequest } from '../decide/requests.ts';
import { promptedKeyOf } from '../decide/selection.ts';
import { without } from '../runtime/names.ts';
import { listOf } from '../runtime/text.ts';
import { connectorsNow } from './connectors.ts';
import type { Forecast } from './forecast.ts';
import { type ActionsPlan, type Note, noteIf, type PlannedAction } from './model.ts';

/** A reviewer must see every name, however many. */
const allOf = (names: readonly string[]): string => listOf(names, Infinity);

const named = (actions: PlannedAction[], confirmation: PlannedAction['confirmation']): string[] =>
  actions.filter((action) => action.confirmation === confirmation).map(({ name }) => name);

export function actionsOf(forecast: Forecast, now: number): ActionsPlan {
  const { intent, steps, end } = forecast;
  const { selection, status } = end.decision;
  const connectors = connectorsNow(forecast);
  const ids = [...connectors.keys(), ...steps.map(({ collectionId }) => collectionId)];
  const before = [...new Set([...connectors.values()].flatMap(({ enabled }) => enabled))];
  const enabled = [...new Set(ids.flatMap((id) => end.seen.connectors.get(id)?.enabled ?? []))].sort();

  const catalogue = connectors.get(status.memory.subject)?.catalogue ?? [];
  const shown = [...(status.memory.tools?.tools ?? []), ...(hasFlags(catalogue) ? catalogue : [])];
  const isShown = new Set(shown.map(({ name }) => name));
  const planned = (name: string): PlannedAction => {
    if (selection.hinted.has(name)) return { name, confirmation: 'none' };
    return { name, confirmation: isShown.has(name) ? 'asks' : 'unknown' };
  };
  const isOn = !intent.pruned && !offByRequest(intent, now);
  return {
    gained: without(enabled, before).map(planned),
    lost: without(before, enabled),
    pending: isOn ? without(selection.actions, enabled).map(planned) : [],
    held: status.heldActions,
    enabled,
  };
}

const CONFIRMATIONS = {
  none: 'WITHOUT confirmation',
  unknown: 'without confirmation if the server marks them read-only',
  asks: 'with confirmation',
} as const;

/** Actions that stay on and stop asking, because the spec allows it. */
function losingPrompt({ before, end }: Forecast, { enabled, gained }: ActionsPlan): string[] {
  if (!before) return [];
  const known = [...gained.map(({ name }) => name), ...before.status.unconfirmedActions];
  return without(enabled, known).filter(
    (name) => end.decision.selection.hinted.has(name) && end.seen.prompted?.has(promptedKeyOf(name)),
  );
}

export function actionNotes(forecast: Forecast, actions: ActionsPlan): Note[] {
  const { gained, lost, pending } = actions;
  const why = new Set(forecast.steps.flatMap(({ kind, reason }) => (kind === 'disable' ? reason : [])));
  why.delete(WHY_SET.spec);
  const silenced = losingPrompt(forecast, actions);
  const byConfirmation = (['none', 'unknown', 'asks'] as const).flatMap((confirmation) => {
    const [soon, later] = [named(gained, confirmation), named(pending, confirmation)];
    const how = CONFIRMATIONS[confirmation];
    return [
      ...noteIf(
        soon.length,
        confirmation === 'asks' ? 'gain' : 'unconfirmed',
        `Gains, ${how}: ${allOf(soon)}`,
      ),
      ...noteIf(later.length, 'pending', `Gains once nothing is in the way, ${how}: ${allOf(later)}`),
    ];
  });
  return [
    ...noteIf(silenced.length, 'unconfirmed', `Stops asking for confirmation: ${allOf(silenced)}`),
    ...byConfirmation,
    ...noteIf(lost.length, 'loss', `Loses: ${allOf(lost)}${why.size > 0 ? ` (${[...why].join('; ')})` : ''}`),
  ];
}
