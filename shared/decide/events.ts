import type { Change } from '../records/history.ts';
import type { Status } from '../records/status.ts';
import { sameJson } from '../runtime/digest.ts';
import { inOnlyOne } from '../runtime/names.ts';

const actionsOf = ({ enabledActions, unconfirmedActions, heldActions }: Status): object => ({
  enabled: enabledActions,
  unconfirmed: unconfirmedActions,
  held: heldActions,
});

const rowsOf = ({ enabledActions, unconfirmedActions, heldActions }: Status): string[] => [
  ...enabledActions.map((name) => `enabled ${name}`),
  ...unconfirmedActions.map((name) => `unconfirmed ${name}`),
  ...heldActions.map(({ name, reason }) => `${reason} ${name}`),
];

/** What history should say of a change of status. It goes by what was seen, so it covers what others did too. */
export function changesBetween(before: Status, after: Status): Change[] {
  const changes: Change[] = [];
  const [was, is] = [before.memory.health, after.memory.health];
  if (was.verdict !== is.verdict && is.since > 0)
    changes.push({ step: 'health', reason: is.detail, actions: [], before: was.verdict, after: is.verdict });

  if (!sameJson(actionsOf(before), actionsOf(after))) {
    const rows = inOnlyOne(rowsOf(before), rowsOf(after));
    const actions = [...new Set(rows.map((row) => row.slice(row.indexOf(' ') + 1)))];
    changes.push({
      step: 'actions',
      reason: 'as read from Google',
      actions,
      before: actionsOf(before),
      after: actionsOf(after),
    });
  }

  const [lead] = after.conditions;
  const needsPerson = after.phase === 'Waiting' || after.phase === 'Failed';
  if (before.phase !== after.phase || (needsPerson && before.conditions[0]?.reason !== lead?.reason)) {
    changes.push({
      step: 'phase',
      reason: lead ? `${lead.reason}: ${lead.message}` : '',
      actions: [],
      before: before.phase,
      after: after.phase,
    });
  }
  return changes;
}
