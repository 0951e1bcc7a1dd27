import type { Memory } from '../records/memory.ts';
import type { Incident, Phase, Status } from '../records/status.ts';
import { isCurrent, type StoreRecord } from '../records/stores.ts';
import { toMs } from '../spec/duration.ts';
import type { Facts } from './facts.ts';
import { type Finding, NOTHING_TO_DO } from './finding.ts';

/** Progressing leads, so that nothing calls a store settled while the operator can still move it. */
const PRECEDENCE: Finding['phase'][] = ['Progressing', 'Failed', 'Off', 'Waiting', undefined];

export interface Standing {
  phase: Phase;
  /** The one that explains the phase comes first. */
  findings: Finding[];
  clocks: Pick<Memory, 'everReady' | 'unreadySince' | 'progressingSince'>;
  wakeAt: (number | undefined)[];
}

const ranked = (findings: Finding[]): Finding[] =>
  findings.toSorted((a, b) => PRECEDENCE.indexOf(a.phase) - PRECEDENCE.indexOf(b.phase));

const timedOut = ({ spec }: Facts, stuck: Finding): Finding => ({
  ...stuck,
  phase: 'Failed',
  reason: 'TimedOut',
  message: `Not finished after ${spec.activationTimeout}. ${stuck.message}`,
  nextStep:
    stuck.nextStep === NOTHING_TO_DO
      ? 'Look at the store in the console, and at its server. The operator keeps trying.'
      : stuck.nextStep,
  pollMs: undefined,
  watch: true,
});

/** The trouble that should page someone if it lasts. A wait with an alert of its own, or one that people chose, is none. */
function troubleIn(
  { off, handsOff, connector, intent, memory: { health } }: Facts,
  findings: Finding[],
): Finding | undefined {
  const isOffAsAsked = off && !intent.pruned && (connector === null || connector?.enabled.length === 0);
  if (isOffAsAsked || findings[0]?.phase === 'Off') return undefined;
  const toldElsewhere = [
    handsOff?.reason,
    (health.verdict === 'Down' || health.blindAt !== undefined) && 'AwaitingToolList',
  ];
  return findings.find(
    ({ phase, alert, reason }) =>
      phase !== undefined && phase !== 'Off' && !alert && !toldElsewhere.includes(reason),
  );
}

/** The one place where a phase is derived. */
export function standingOf(facts: Facts, all: Finding[], open: readonly Incident[]): Standing {
  const { memory, now, spec, intent } = facts;
  const timeout = toMs(spec.activationTimeout);
  let findings = ranked(all);
  const [first] = findings;
  const progressingSince = first?.phase === 'Progressing' ? (memory.progressingSince ?? now) : undefined;
  if (first && progressingSince !== undefined && now >= progressingSince + timeout) {
    findings = [timedOut(facts, first), ...findings.slice(1)];
  }

  const trouble = troubleIn(facts, findings);
  const unreadySince = trouble && (memory.unreadySince ?? now);
  const kind = memory.everReady || intent.pruned ? 'ReconcileFailing' : 'ActivationFailed';
  const isOverdue = unreadySince !== undefined && now >= unreadySince + timeout;
  const isOpen = open.some((incident) => incident.kind === kind);
  if (trouble && (trouble.phase === 'Failed' || isOverdue || isOpen)) {
    const alert = {
      kind,
      done:
        trouble.reason === 'ActivationFailed'
          ? 'Left the store as it is.'
          : 'Keeps checking, and goes on once the cause is gone.',
    } as const;
    findings = findings.map((finding) => (finding === trouble ? { ...finding, alert } : finding));
  }

  const phase = findings[0]?.phase ?? 'Ready';
  return {
    phase: intent.pruned && (phase === 'Progressing' || phase === 'Ready') ? 'Removing' : phase,
    findings,
    clocks: { everReady: memory.everReady || phase === 'Ready', unreadySince, progressingSince },
    wakeAt: [progressingSince, unreadySince].map((since) =>
      since === undefined ? undefined : since + timeout,
    ),
  };
}

/** Whether the operator has done all that it can for now. */
export const isSettled = ({ phase }: Status): boolean => phase !== 'Progressing' && phase !== 'Removing';

export const hasCaughtUp = (record: StoreRecord): boolean => isCurrent(record) && isSettled(record.status);
