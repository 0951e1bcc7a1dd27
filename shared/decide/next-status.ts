import type { Status } from '../records/status.ts';
import type { Facts } from './facts.ts';
import type { Standing } from './phase.ts';
import { requestDeadlines } from './requests.ts';
import { retiredNow } from './rules/removal.ts';
import type { Schedule } from './schedule.ts';

export const earliest = (times: (number | undefined)[], after: number): number | undefined =>
  times.filter((time): time is number => time !== undefined && time > after).sort((a, b) => a - b)[0];

/** What could not be read stays as it was last seen. */
function actionsOf(
  before: Status,
  { intent, memory, seen, connector, selection }: Facts,
): Pick<Status, 'enabledActions' | 'unconfirmedActions' | 'heldActions'> {
  const served = intent.pruned ? seen.connectors.get(memory.subject) : connector;
  const isKnown = served !== undefined || !seen.readTrouble;
  const enabledActions = isKnown ? (served?.enabled ?? []) : before.enabledActions;
  const hinted = connector ? selection.hinted : new Set(before.unconfirmedActions);
  const heldUnseen = isKnown ? [] : before.heldActions;
  return {
    enabledActions,
    unconfirmedActions: enabledActions.filter((name) => hinted.has(name)),
    heldActions: connector ? selection.held : heldUnseen,
  };
}

export function nextStatus(
  before: Status,
  facts: Facts,
  plan: Schedule,
  standing: Standing,
  wakeAt: (number | undefined)[],
): Status {
  const { intent, memory, now } = facts;
  const { phase, findings, clocks } = standing;
  const retired = retiredNow(facts);
  const awaitsChange =
    phase === 'Progressing' || phase === 'Removing' || (phase === 'Waiting' && !facts.handsOff);
  return {
    ...before,
    phase,
    conditions: findings.map(({ reason, message, nextStep }) => ({ reason, message, nextStep })),
    observedGeneration: intent.generation,
    observedSerial: intent.serial,
    ...actionsOf(before, facts),
    memory: {
      ...memory,
      ...clocks,
      setbacks: plan.setbacks,
      owned: memory.owned.filter((owned) => !retired.includes(owned)),
    },
    watching:
      plan.next !== undefined ||
      now < memory.uncertainUntil ||
      findings.some(({ watch }) => watch) ||
      (awaitsChange && !facts.seen.readTrouble),
    wakeAt: earliest(
      [...wakeAt, ...plan.wakeAt, ...standing.wakeAt, ...requestDeadlines(intent), memory.uncertainUntil],
      now,
    ),
  };
}
