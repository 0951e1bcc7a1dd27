import type { AlertKind } from '../alerts/alert.ts';
import type { Status } from '../records/status.ts';
import type { StoreRecord } from '../records/stores.ts';
import { type Facts, gatherFacts } from './facts.ts';
import { type Finding, merge, progressing, type Ruling } from './finding.ts';
import { type NewAlert, resolutionOf, reviseIncidents } from './incidents.ts';
import { earliest, nextStatus } from './next-status.ts';
import { noticesRule } from './notices.ts';
import type { Observation } from './observation.ts';
import { standingOf } from './phase.ts';
import { isJustForgotten } from './requests.ts';
import { disableRule, enableRule } from './rules/actions.ts';
import { attachmentRule } from './rules/attachment.ts';
import { underHandsOff } from './rules/hands-off.ts';
import { healthRule } from './rules/health.ts';
import { holdsRule } from './rules/holds.ts';
import { provisioningRule } from './rules/provisioning.ts';
import { reloadRule } from './rules/reload.ts';
import { farewellOf, removalRule } from './rules/removal.ts';
import { settingsRule } from './rules/settings.ts';
import { schedule } from './schedule.ts';
import type { Selection } from './selection.ts';
import type { Step } from './step.ts';

export interface Decision {
  /** Every step that will happen with no help from a person, in order. */
  steps: Step[];
  /** The one to run now. */
  next: Step | undefined;
  status: Status;
  alerts: NewAlert[];
  selection: Selection;
  /** When to look again, if nothing is to be run now. */
  lookAgainAt: number | undefined;
  /** Set when the removal is complete: the state in which the store is left. */
  farewell: string | undefined;
}

const offRule = ({ off, connector }: Facts): Ruling => ({
  findings: off && [
    { ...off, phase: connector?.state === 'active' && connector.enabled.length === 0 ? 'Off' : undefined },
  ],
});

/** Steps run in the order of their rules. */
const RULES = [
  healthRule,
  disableRule,
  provisioningRule,
  settingsRule,
  attachmentRule,
  reloadRule,
  enableRule,
  removalRule,
  offRule,
  holdsRule,
  noticesRule,
];

/** These need only a probe to end. The rest need a settled view of Google. */
const HEALTH_KINDS: AlertKind[] = ['SwitchOffBlocked', 'ServerMisconfigured', 'HealthUnknown'];

/** A store is not Ready before Google has been read, nor while a write of ours is not read back. */
const awaitsRead = ({ pending, conditions }: Status, { memory }: Facts): boolean =>
  !memory.everReady || pending !== undefined || conditions.some(({ reason }) => reason === 'Pending');

/** What to do about a store, and what to say of it. Pure: `plan` prints what the operator runs. */
export function decide(record: StoreRecord, seen: Observation, now: number): Decision {
  const { intent, status: before } = record;
  const facts = gatherFacts(record, seen, now);
  const ruling = underHandsOff(
    facts,
    merge(...(intent.pruned ? [removalRule] : RULES).map((rule) => rule(facts))),
  );
  const plan = schedule(facts, ruling);

  const unread: Finding[] =
    seen.readTrouble && awaitsRead(before, facts)
      ? [progressing('Pending', 'Google could not be read.')]
      : [];
  const found = [...ruling.findings, ...plan.findings];
  const standing = standingOf(
    facts,
    found.some(({ phase }) => phase) ? found : [...unread, ...found],
    before.incidents,
  );
  const status = nextStatus(before, facts, plan, standing, ruling.wakeAt);
  const polls = standing.findings.flatMap(({ pollMs }) => (pollMs === undefined ? [] : now + pollMs));
  const decision = {
    steps: plan.steps,
    next: plan.next,
    selection: facts.selection,
    lookAgainAt: earliest([...polls, status.wakeAt], now - 1),
  };

  if (intent.pruned && (isJustForgotten(intent) || status.memory.owned.length === 0)) {
    const farewell = farewellOf(facts);
    const alerts = before.incidents.map((incident) => resolutionOf(intent, incident, farewell));
    return { ...decision, steps: [], next: undefined, status, alerts, farewell };
  }
  // Alerts wait until the steps have run, so that they can say what was done.
  if (plan.next) return { ...decision, status, alerts: [], farewell: undefined };
  const isGoogleSettled = !seen.readTrouble && standing.clocks.progressingSince === undefined;
  const mayResolve = (kind: AlertKind): boolean =>
    !facts.memory.health.failing && (isGoogleSettled || HEALTH_KINDS.includes(kind));
  const { incidents, alerts } = reviseIncidents(intent, before.incidents, standing.findings, mayResolve, now);
  return { ...decision, status: { ...status, incidents }, alerts, farewell: undefined };
}
