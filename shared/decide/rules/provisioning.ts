import type { Connector } from '../../gemini/resources.ts';
import { SECOND } from '../../runtime/clock.ts';
import { oneLine, sentence } from '../../runtime/text.ts';
import type { Facts } from '../facts.ts';
import { type Finding, progressing, type Ruling, waiting } from '../finding.ts';
import { hasCredentials, missingCredentials } from './credentials.ts';

/** Soon at first, then a sixteenth of the time waited so far: few calls, and little overshoot. */
export const pollAfter = (waitedMs: number): number =>
  waitedMs < SECOND ? SECOND / 2 : Math.min(Math.max(waitedMs / 16, SECOND), 5 * SECOND);

const conflict = ({ collectionId }: Facts, found: Connector): Finding =>
  waiting(
    'Conflict',
    `The collection ${collectionId} exists and serves ${found.isCustomMcp ? oneLine(found.settings.url) : 'another kind of connector'}, so it was left alone.`,
    'Commit another collectionId, or the same URL to adopt it.',
  );

/** What the app lacks. It is checked before a create, because a failed create can use up the id. */
export function appProblem({ app, spec }: Facts): Finding | undefined {
  if (app === null) {
    return waiting(
      'AppNotFound',
      `There is no app ${spec.app} in ${spec.project}, location ${spec.location}.`,
      'Create the app, or correct spec.app: it is the engine id.',
    );
  }
  if (app && spec.server.agentGateway && !app.hasGateway) {
    return waiting(
      'GatewayMissing',
      `The app ${spec.app} has no egress Agent Gateway.`,
      'Bind a gateway to the app, or remove server.agentGateway.',
    );
  }
  return undefined;
}

function create(facts: Facts): Ruling {
  const { collectionId, spec, owned, memory, now } = facts;
  if (owned?.request?.accepted)
    return {
      findings: [
        progressing('Activating', 'Google is creating the store.', pollAfter(now - owned.request.at)),
      ],
    };
  const problem = appProblem(facts);
  const withheld = !facts.app || problem !== undefined || !hasCredentials(facts);
  // An earlier create may still land, and only its URL would show it to be ours.
  const notBefore = owned?.request && owned.url !== spec.server.url ? memory.uncertainUntil : undefined;
  return {
    steps: [
      {
        kind: 'create',
        collectionId,
        url: spec.server.url,
        reason: 'the store does not exist',
        withheld,
        notBefore,
      },
    ],
    findings: [problem, missingCredentials(facts, 'create the store')].filter(
      (finding) => finding !== undefined,
    ),
  };
}

/** Why a connector that exists cannot be used yet. */
function notActive({ owned, memory, now }: Facts, { state, stateDetail }: Connector): Finding | undefined {
  const pollMs = pollAfter(now - (owned?.request?.at ?? memory.progressingSince ?? now));
  if (owned?.request?.kind === 'delete')
    return progressing('Deleting', 'Google is still deleting the earlier store with this id.', pollMs);
  if (state === 'activating')
    return progressing('Activating', `Google reports ${stateDetail || 'no state'}.`, pollMs);
  if (state === 'active') return undefined;
  return {
    phase: 'Failed',
    reason: 'ActivationFailed',
    message: sentence(`Google reports ${stateDetail}`),
    nextStep: memory.everReady
      ? 'Look at the store in the console. The operator goes on if Google recovers it.'
      : 'Fix the cause. If the store stays failed, commit a new collectionId.',
  };
}

/** Create the connector, and wait for Google to activate it. */
export function provisioningRule(facts: Facts): Ruling {
  const { connector, seen, collectionId } = facts;
  const found = seen.connectors.get(collectionId);
  if (found && !connector) return { findings: [conflict(facts, found)] };
  if (connector === undefined) return {};
  if (connector === null) return create(facts);
  const problem = notActive(facts, connector) ?? appProblem(facts);
  return { findings: problem && [problem] };
}
