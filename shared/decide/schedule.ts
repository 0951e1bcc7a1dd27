import type { Setback } from '../records/memory.ts';
import type { Facts } from './facts.ts';
import { type Finding, progressing, type Ruling } from './finding.ts';
import { findingOf } from './remedies.ts';
import { attemptOf, needsPerson, READS, setbackOf } from './setbacks.ts';
import { describeStep, type Step, turnsOff, writesToGoogle } from './step.ts';

/** A step waits for these, if they come before it for the same connector. */
const NEEDS: Record<Step['kind'], Step['kind'][]> = {
  confirmOutage: [],
  claimSwitchOff: [],
  disable: [],
  create: [],
  configure: ['create'],
  attach: ['create'],
  detach: ['create', 'attach', 'enable'],
  // Google will not reload a store that is in no app.
  reload: ['create', 'disable', 'attach'],
  enable: ['create', 'attach', 'reload'],
  delete: ['disable', 'enable', 'detach'],
};

export interface Schedule {
  /** What will happen with no help from a person, in order. */
  steps: Step[];
  next: Step | undefined;
  findings: Finding[];
  wakeAt: (number | undefined)[];
  /** Those that still concern a step or a read. */
  setbacks: Setback[];
}

/** Whether Google can take the step. Only what builds on the wanted connector needs it to be active. */
function whenPossible(
  { connector, owned, collectionId, intent }: Facts,
  step: Step,
): 'now' | 'later' | 'never' {
  const isOnWanted = step.collectionId === collectionId && !intent.pruned;
  if (!isOnWanted || !writesToGoogle(step) || step.kind === 'create' || turnsOff(step)) return 'now';
  if (connector?.state === 'failed') return 'never';
  return connector?.state === 'active' && owned?.request?.kind !== 'delete' ? 'now' : 'later';
}

function waitsFor({ collectionId }: Facts, step: Step, earlier: Step): boolean {
  if (step.afterReady && earlier.collectionId === collectionId) return true;
  return earlier.collectionId === step.collectionId && NEEDS[step.kind].includes(earlier.kind);
}

function readFindings({ memory, intent }: Facts): Finding[] {
  // When our own network is the suspect, one alert speaks for the whole fleet.
  const reads = memory.setbacks.filter(
    ({ of, class: kind }) =>
      READS.includes(of) && !(memory.health.blindAt !== undefined && kind === 'transient'),
  );
  return reads.map((setback) =>
    findingOf(setback, setback.of === 'read' ? 'read from Google' : 'get the client secret', intent),
  );
}

/** A store serves as well under another display name, and no predefined role is known to allow changing it. */
function setbackFinding(step: Step, setback: Setback, { intent }: Facts): Finding {
  const finding = findingOf(setback, describeStep(step), intent);
  const isCosmetic = step.kind === 'configure' && step.part === 'displayName' && needsPerson(setback);
  return isCosmetic
    ? { ...finding, phase: undefined, nextStep: 'Rename it in the console, or commit the name that it has.' }
    : finding;
}

/** Picks the step to run now. One that is stuck holds up only those that need it. */
export function schedule(facts: Facts, ruling: Required<Ruling>): Schedule {
  const { memory, now, seen } = facts;
  const reads = memory.setbacks.filter(({ of }) => READS.includes(of));
  const plan: Schedule = {
    steps: [],
    next: undefined,
    findings: readFindings(facts),
    wakeAt: reads.map(({ retryAt }) => Math.max(retryAt, now + 1)),
    setbacks: reads,
  };
  const isUnready = [...ruling.findings, ...plan.findings].some(({ phase }) => phase !== undefined);
  const isStuck =
    ruling.findings.some(({ phase }) => phase === 'Waiting' || phase === 'Failed') ||
    facts.off !== undefined ||
    memory.health.latch !== undefined;

  for (const [index, step] of ruling.steps.entries()) {
    const setback = setbackOf(memory, attemptOf(step));
    if (setback) plan.setbacks.push(setback);
    const needed = ruling.steps.slice(0, index).filter((earlier) => waitsFor(facts, step, earlier));
    const possible = whenPossible(facts, step);
    const isBlocked = step.withheld || possible === 'never' || (step.afterReady && isStuck);
    if (isBlocked || needed.some((other) => !plan.steps.includes(other))) continue;
    plan.steps.push(step);
    if (needed.length > 0 || possible === 'later' || (step.afterReady && isUnready)) continue;

    const notBefore = Math.max(step.notBefore ?? 0, setback?.retryAt ?? 0);
    plan.wakeAt.push(notBefore);
    if (notBefore <= now) plan.next ??= step;
    if (setback && (notBefore > now || needsPerson(setback)))
      plan.findings.push(setbackFinding(step, setback, facts));
    else if (writesToGoogle(step))
      plan.findings.push(progressing('Reconciling', `Next: ${describeStep(step)}.`));
  }
  // With part of Google unread, a step may be missing only because we could not see the need for it.
  return seen.readTrouble ? { ...plan, setbacks: memory.setbacks } : plan;
}
