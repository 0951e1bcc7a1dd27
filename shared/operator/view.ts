import { NOTHING_TO_DO } from '../decide/finding.ts';
import { hasCaughtUp } from '../decide/phase.ts';
import { offByRequest } from '../decide/requests.ts';
import type { Verdict } from '../records/memory.ts';
import type { Unreadable } from '../records/records.ts';
import type { Held, Phase, Status } from '../records/status.ts';
import { isCurrent, type StoreListing, type StoreRecord } from '../records/stores.ts';
import { isoTime } from '../runtime/clock.ts';
import { byName } from '../runtime/names.ts';
import { collectionIdOf } from '../spec/defaults.ts';

/** A store as `status --json` prints it. These names are public. */
export interface StoreView {
  name: string;
  phase: Phase;
  reason: string;
  /** What is the matter, and what to do about it. */
  message: string;
  nextStep: string;
  health: Verdict;
  generation: number;
  observedGeneration: number;
  enabledActions: string[];
  unconfirmedActions: string[];
  heldActions: Held[];
  conditions: {
    type: string;
    status: 'True' | 'False';
    reason: string;
    message: string;
    nextStep?: string;
  }[];
  incidents: { id: string; kind: string; since: string; cause: string }[];
  /** The operator has done all that it can for now. */
  settled: boolean;
  /** Ready, or off because someone asked. */
  asWanted: boolean;
  healthDetail?: string;
  project?: string;
  location?: string;
  app?: string;
  collectionId?: string;
  url?: string;
  labels?: Record<string, string>;
  source?: string;
  commit?: string;
  credentialsVersion?: string;
  toolsLoaded?: { by: string; at: string };
  checkedAt?: string;
}

const PENDING = {
  reason: 'Pending',
  message: 'The operator has not yet seen the latest change.',
  nextStep: 'If this lasts, check that the operator is running.',
};

const awaitingOperator = ({ intent }: StoreRecord): Pick<Status, 'phase' | 'conditions'> => ({
  phase: intent.pruned ? 'Removing' : 'Progressing',
  conditions: [PENDING],
});

export function viewOf(record: StoreRecord, now: number): StoreView {
  const { intent, status } = record;
  const { name, spec, generation, labels, source, commit } = intent;
  const { memory, observedGeneration, enabledActions, unconfirmedActions, heldActions } = status;
  const { phase, conditions } = isCurrent(record) ? status : awaitingOperator(record);
  const { reason, message, nextStep } =
    conditions[0] ?? (phase === 'Ready' ? { reason: 'Ready', message: '', nextStep: '' } : PENDING);
  const { last } = memory.reload;
  return {
    name,
    phase,
    reason,
    message: nextStep === NOTHING_TO_DO ? message : `${message} ${nextStep}`.trim(),
    nextStep,
    health: memory.health.verdict,
    generation,
    observedGeneration,
    enabledActions,
    unconfirmedActions,
    heldActions,
    conditions: [
      { type: 'Ready', status: phase === 'Ready' ? 'True' : 'False', reason, message },
      ...conditions.map((condition) => ({ type: condition.reason, status: 'True' as const, ...condition })),
    ],
    incidents: status.incidents.map(({ id, kind, since, cause }) => ({
      id,
      kind,
      since: isoTime(since),
      cause,
    })),
    settled: hasCaughtUp(record),
    asWanted: phase === 'Ready' || (phase === 'Off' && offByRequest(intent, now) !== undefined),
    healthDetail: memory.health.detail,
    project: spec.project,
    location: spec.location,
    app: spec.app,
    collectionId: collectionIdOf(name, spec),
    url: spec.server.url,
    labels,
    source,
    commit,
    credentialsVersion: memory.credentials?.version,
    toolsLoaded: last && { by: last.how, at: isoTime(last.at) },
    checkedAt: status.checkedAt > 0 ? isoTime(status.checkedAt) : undefined,
  };
}

function viewOfUnreadable({ id, message, isNewer }: Unreadable): StoreView {
  const nextStep = isNewer
    ? 'Upgrade mcpop.'
    : `Run \`mcpop forget ${id}\`, then apply again to adopt the store.`;
  const reason = 'RecordUnreadable';
  return {
    name: id,
    phase: 'Failed',
    reason,
    message: `${message} ${nextStep}`,
    nextStep,
    health: 'Unknown',
    generation: 0,
    observedGeneration: 0,
    enabledActions: [],
    unconfirmedActions: [],
    heldActions: [],
    conditions: [{ type: 'Ready', status: 'False', reason, message }],
    incidents: [],
    settled: true,
    asWanted: false,
  };
}

export const viewsOf = ({ stores, unreadable }: StoreListing, now: number): StoreView[] =>
  [...stores.map((store) => viewOf(store, now)), ...unreadable.map(viewOfUnreadable)].sort(byName);
