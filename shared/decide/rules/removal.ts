import type { Connector } from '../../gemini/resources.ts';
import type { Owned } from '../../records/memory.ts';
import { SECOND } from '../../runtime/clock.ts';
import { namesOf, without } from '../../runtime/names.ts';
import { listOf } from '../../runtime/text.ts';
import type { Facts } from '../facts.ts';
import { type Finding, merge, progressing, type Ruling, waiting } from '../finding.ts';
import { wantedId } from '../ownership.ts';
import { actionsOff, FORGOTTEN, isJustForgotten } from '../requests.ts';
import type { Step } from '../step.ts';
import { gitSelects, lostFrom } from '../tool-list.ts';
import { pollAfter } from './provisioning.ts';

const outgoing = ({ intent, memory }: Facts): Owned[] =>
  memory.owned.filter(({ collectionId }) => collectionId !== wantedId(intent));

/** A replaced connector serves until the new one is Ready, under the same switches. */
function whileReplaced(
  { intent, spec, off, served, memory, selection, now }: Facts,
  owned: Owned,
  { enabled }: Connector,
): Step[] {
  const isOff = off !== undefined || (memory.health.latch !== undefined && owned.url === served.url);
  const takenOff = actionsOff(intent, now);
  const owed = without(owned.paused, namesOf(selection.held));
  const allowed = (names: string[]): string[] =>
    isOff ? [] : names.filter((name) => gitSelects(spec, name) && !takenOff.includes(name));
  const common = {
    collectionId: owned.collectionId,
    reason: 'the replaced store follows the same switches',
    before: enabled,
  };
  if (allowed(enabled).length < enabled.length)
    return [{ ...common, kind: 'disable', after: allowed(enabled) }];
  const restored = allowed([...new Set([...enabled, ...owed])].sort());
  return restored.length > enabled.length ? [{ ...common, kind: 'enable', after: restored }] : [];
}

/** The old store is not given up for one that would serve much less. */
function lesserReplacement(
  { intent, spec, connector, selection, now }: Facts,
  { collectionId }: Owned,
  { enabled }: Connector,
): Finding | undefined {
  const lost =
    connector?.state === 'active' &&
    lostFrom(spec, without(enabled, actionsOff(intent, now)), selection.actions);
  if (!lost) return undefined;
  return waiting(
    'ReplacementIncomplete',
    `The new store lacks ${listOf(lost)}, so ${collectionId} keeps serving.`,
    'Release what is held, correct server.url, or take those tools out of actions.enable.',
  );
}

function stepsToRetire(facts: Facts, owned: Owned, connector: Connector): Step[] {
  const { intent, spec, seen } = facts;
  const { collectionId, apps } = owned;
  const { enabled, dataStoreId } = connector;
  const common = {
    collectionId,
    reason: intent.pruned ? 'the store was removed from git' : 'the store is replaced',
    afterReady: !intent.pruned,
  };
  const steps = intent.pruned ? [] : whileReplaced(facts, owned, connector);
  if (steps.length === 0 && enabled.length > 0)
    steps.push({ ...common, kind: 'disable', before: enabled, after: [] });
  for (const app of apps)
    if (seen.apps.get(app)?.dataStoreIds.includes(dataStoreId))
      steps.push({ ...common, kind: 'detach', app, dataStoreId });
  if (spec.onRemove === 'delete')
    steps.push({ ...common, kind: 'delete', withheld: apps.some((app) => !seen.apps.has(app)) });
  return steps;
}

/** Undefined when nothing is left to do or to wait for. */
function retire(facts: Facts, owned: Owned): Ruling | undefined {
  const { seen, memory, now } = facts;
  const { collectionId, request, apps } = owned;
  const connector = seen.connectors.get(collectionId);
  if (connector === undefined) return {};
  const pollMs = pollAfter(now - (request?.at ?? now));
  if (request?.accepted && request.kind === 'delete')
    return { findings: [progressing('Deleting', `Google is deleting ${collectionId}.`, pollMs)] };

  const steps = connector ? stepsToRetire(facts, owned, connector) : [];
  const lesser = connector && lesserReplacement(facts, owned, connector);
  if (steps.length > 0) return { steps, findings: lesser ? [lesser] : [] };
  if (connector && apps.some((app) => !seen.apps.has(app))) return {};
  // A store that Google is still making may yet appear, or attach itself through its gateway.
  const mayYetChange = connector
    ? connector.state === 'activating' && connector.settings.gateway !== ''
    : request?.accepted;
  if (mayYetChange) {
    return { findings: [progressing('Activating', `Google is still creating ${collectionId}.`, pollMs)] };
  }
  if (now >= memory.uncertainUntil) return undefined;
  return {
    findings: [progressing('AwaitingLateWrite', 'A write that got no answer may still land.', 10 * SECOND)],
  };
}

/** Disable, detach and perhaps delete the connectors that git no longer wants. */
export const removalRule = (facts: Facts): Ruling =>
  merge(...outgoing(facts).map((owned) => retire(facts, owned) ?? {}));

export const retiredNow = (facts: Facts): Owned[] => outgoing(facts).filter((owned) => !retire(facts, owned));

export function farewellOf({ intent, spec, memory }: Facts): string {
  if (isJustForgotten(intent))
    return memory.health.latch ? `${FORGOTTEN} Its actions were off for an outage, and stay off.` : FORGOTTEN;
  if (!memory.owned.some(({ confirmed }) => confirmed))
    return 'Removed. No connector of this store is left at Google.';
  return `Removed. Its actions are off and it is out of ${spec.app}. The connector is kept at Google.`;
}
