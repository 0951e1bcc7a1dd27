import { SECOND } from '../../runtime/clock.ts';
import { without } from '../../runtime/names.ts';
import { hasFlags } from '../catalogue.ts';
import { fightOver, isFoughtOver, wantedActions, whySet } from '../drift.ts';
import type { Facts } from '../facts.ts';
import { type Finding, progressing, type Ruling, waiting } from '../finding.ts';
import type { Step } from '../step.ts';

const LIST_AFTER_RELOAD_MS = 10 * SECOND;

function whyOff({ off, memory, selection }: Facts, leaving: string[]): string {
  if (off) return off.message.replace(/\.$/, '');
  if (memory.health.latch) return 'the server is down';
  const reasons = new Set(
    selection.held.filter(({ name }) => leaving.includes(name)).map(({ reason }) => reason),
  );
  return reasons.size > 0 ? `held: ${[...reasons].join(', ')}` : whySet(memory, 'actions');
}

/** Comes first of all the writes: it must happen before a reload, and whatever else is stuck. */
export function disableRule(facts: Facts): Ruling {
  const { connector, collectionId, memory, selection } = facts;
  if (!connector) return {};
  const leaving = without(connector.enabled, wantedActions(facts, memory, selection));
  if (leaving.length === 0) return {};
  return {
    steps: [
      {
        kind: 'disable',
        collectionId,
        before: connector.enabled,
        after: without(connector.enabled, leaving),
        reason: whyOff(facts, leaving),
      },
    ],
  };
}

/** An earlier store listed this URL, and now neither the server nor the catalogue shows whether a hint has changed. */
const wasListedEarlier = ({ probe, seen, connector }: Facts): boolean =>
  probe?.result.kind === 'failed' && Boolean(seen.prompted?.size) && !hasFlags(connector?.catalogue ?? []);

/** Where we can see a server's tools, nothing is switched on without a look at them: they may have changed. */
function notYet(facts: Facts): Finding | undefined {
  const { memory, probe, listed, now } = facts;
  const { health, reload } = memory;
  if (isFoughtOver(memory, 'actions')) return fightOver(facts, 'actions');
  if (!probe) return progressing('AwaitingToolList', 'The server has not been probed yet.', 0);
  if (listed || (!memory.tools && !health.failing && !wasListedEarlier(facts))) return undefined;
  const message = `Nothing more is switched on until the server lists its tools: ${health.detail}.`;
  const isBrief =
    (health.failing && health.blindAt === undefined) ||
    now - (reload.recent.at(-1) ?? 0) < LIST_AFTER_RELOAD_MS;
  return isBrief
    ? progressing('AwaitingToolList', message, 2 * SECOND)
    : waiting('AwaitingToolList', message, health.remedy || 'Bring the server back.');
}

export function enableRule(facts: Facts): Ruling {
  const { connector, collectionId, memory, selection } = facts;
  if (connector === undefined) return {};
  const after = wantedActions(facts, memory, selection);
  const enabled = connector?.enabled ?? [];
  if (without(after, enabled).length === 0) return {};
  const before = without(enabled, without(enabled, after));
  const step: Step = {
    kind: 'enable',
    collectionId,
    before,
    after,
    reason: memory.everReady ? whySet(memory, 'actions') : 'the spec selects them',
  };
  const problem = connector?.state === 'active' ? notYet(facts) : undefined;
  return problem ? { steps: [{ ...step, withheld: true }], findings: [problem] } : { steps: [step] };
}
