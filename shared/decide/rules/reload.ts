import { DAY, HOUR, MINUTE, SECOND } from '../../runtime/clock.ts';
import { namesOf, without } from '../../runtime/names.ts';
import { listOf } from '../../runtime/text.ts';
import type { Reload } from '../../records/memory.ts';
import { isStale, QUICK_RELOADS, wantedDigest } from '../catalogue.ts';
import type { Facts } from '../facts.ts';
import { consolePage, type Finding, progressing, type Ruling, waiting } from '../finding.ts';
import { pollAfter } from './provisioning.ts';

/** A server whose list differs every time must not be reloaded without end. */
export const RELOAD_RATE = { most: 10, withinMs: 10 * MINUTE };

function retryAt({ at, count, refused }: NonNullable<Reload['miss']>): number {
  if (refused) return at + DAY;
  if (count < QUICK_RELOADS) return at + 2 ** (count - 1) * SECOND;
  return at + Math.min((count - QUICK_RELOADS + 1) * 5 * MINUTE, HOUR);
}

interface Obstacle {
  why: string;
  until?: number;
  isBrief?: boolean;
}

/** Why the operator cannot reload by itself, and until when. */
function obstacle({ spec, memory, listed, handsOff, now }: Facts): Obstacle | undefined {
  const how = spec.actions.reload;
  const { miss, recent } = memory.reload;
  if (how === 'manual') return { why: 'The spec says `reload: manual`' };
  if (handsOff) return { why: 'The operator may not write' };
  if (miss?.how === how && (miss.refused || miss.digest === wantedDigest(memory)) && now < retryAt(miss)) {
    return {
      why: `The reload did not work: ${miss.message.replace(/\.$/, '')}`,
      until: retryAt(miss),
      isBrief: !miss.refused && miss.count < QUICK_RELOADS,
    };
  }
  // A reload loads whatever the server has now, so where we can look first, we must.
  if (memory.tools && !listed) return { why: 'The server gives no tool list just now' };
  if (how === 'catalog' && memory.tools?.partial !== false)
    return { why: '`reload: catalog` needs a full tool list, and the operator has none' };
  const freeAt = (recent.at(-RELOAD_RATE.most) ?? -Infinity) + RELOAD_RATE.withinMs;
  return now < freeAt ? { why: "The server's tool list keeps changing", until: freeAt } : undefined;
}

function askForReload(
  { spec, intent, served, memory, probe }: Facts,
  lacks: string | undefined,
  why: string,
): Finding {
  const steps = `Open ${consolePage(spec.project)}, then the store, Actions, Reload custom actions${served.usesOAuth ? ', and sign in when asked' : ''}.`;
  const alert = {
    kind: 'ReloadRequired' as const,
    done:
      lacks === undefined
        ? 'Left the actions as they are.'
        : 'Enabled what it could, and is watching for the reload.',
  };
  if (lacks === undefined) {
    const nextStep = `${steps} Then run \`mcpop reload ${intent.name} --done\`.`;
    return {
      reason: 'DefinitionsStale',
      message: `Gemini may still have old definitions of the tools. ${why}.`,
      nextStep,
      alert,
    };
  }
  const { verdict, detail, remedy } = memory.health;
  if (verdict === 'Misconfigured' || (probe?.result.kind === 'failed' && !memory.reload.miss?.refused)) {
    return waiting(
      'ServerNotUsable',
      `Gemini has not loaded ${lacks}. ${detail}.`,
      remedy || 'Bring the server up.',
    );
  }
  return {
    ...waiting(
      'ReloadRequired',
      `Gemini has not loaded ${lacks}. ${why}.`,
      `${steps} The operator does the rest.`,
    ),
    alert,
  };
}

/** What Gemini has not loaded of what the spec selects, in words. */
function lackOf({ connector, spec, memory, selection }: Facts): string | undefined {
  const loaded = namesOf(connector?.catalogue ?? []);
  const lacking = without(selection.actions, loaded);
  if (lacking.length > 0) return listOf(lacking);
  return loaded.length === 0 && memory.tools?.partial !== false && spec.actions.enable.length > 0
    ? 'any tools'
    : undefined;
}

function reloadNow(facts: Facts, how: 'api' | 'catalog', lacks: string | undefined): Ruling {
  const { connector, collectionId, memory } = facts;
  const { miss, requested } = memory.reload;
  const change = lacks === undefined ? "the server's tool list changed" : `Gemini has not loaded ${lacks}`;
  // A slow retry must not make a store that waits for a person look as if it were getting somewhere.
  const isSlowRetry = miss !== undefined && (miss.refused || miss.count >= QUICK_RELOADS) && !requested;
  return {
    steps: [
      {
        kind: 'reload',
        collectionId,
        how,
        digest: wantedDigest(memory),
        reason: requested ? 'a person asked for it' : change,
      },
    ],
    findings:
      isSlowRetry && connector?.state === 'active'
        ? [askForReload(facts, lacks, 'The last reload did not work')]
        : [],
  };
}

/** Have Google load the server's tools when it lacks some, or holds old ones. */
export function reloadRule(facts: Facts): Ruling {
  const { connector, spec, memory, selection, off, probe, now } = facts;
  const { reload, health, shrunk } = memory;
  if (connector === undefined || off || health.latch || shrunk) return {};
  const answeredAt = reload.sent?.answeredAt;
  if (answeredAt !== undefined && connector?.state === 'active') {
    const message = 'Google has taken the reload, and does not show it yet.';
    return { findings: [progressing('Reloading', message, pollAfter(now - answeredAt))] };
  }
  const lacks = lackOf(facts);
  const isOld =
    isStale(memory) &&
    (selection.actions.length > 0 || selection.held.some(({ reason }) => reason !== 'NotOnServer'));
  if (lacks === undefined && !isOld && !reload.requested) return { wakeAt: [reload.lookBackAt] };

  const blocked = obstacle(facts);
  if (!blocked && spec.actions.reload !== 'manual') return reloadNow(facts, spec.actions.reload, lacks);
  const { why = '', until, isBrief } = blocked ?? {};
  if (connector?.state !== 'active') return {};
  const isServersFault = probe?.result.kind === 'failed' || health.verdict === 'Misconfigured';
  if (isBrief && !isServersFault) return { findings: [progressing('Reloading', `${why}.`)], wakeAt: [until] };
  // Nobody should be asked to load a definition that has failed its review.
  const isWorthAsking =
    lacks !== undefined || (isOld && !selection.held.some(({ reason }) => reason === 'PinMismatch'));
  return { findings: isWorthAsking ? [askForReload(facts, lacks, why)] : [], wakeAt: [until] };
}
