import type { StoreChange } from '../apply/changes.ts';
import { wantedId } from '../decide/ownership.ts';
import { attempt } from '../google/failure.ts';
import type { Services } from '../operator/services.ts';
import type { Intent } from '../records/intent.ts';
import { isPattern } from '../spec/patterns.ts';
import { actionNotes, actionsOf } from './actions.ts';
import { connectorsNow, replacedIds } from './connectors.ts';
import { differences } from './differences.ts';
import { clientSecretOf, type Forecast } from './forecast.ts';
import { lifecycleNotes } from './lifecycle.ts';
import type { Note, StorePlan } from './model.ts';
import { obstacleNotes, reloadAwaits, unmetOf } from './obstacles.ts';
import { type Destinations, redirectNotes } from './redirects.ts';

/** The fields that a step's own note tells of. */
const SHOWN_BY_STEPS =
  /^(app|collectionId|displayName|server|sensitiveDataPolicy|citations|auth\.(?!client|type)\w+|actions\.(enable|exclude))(\.|$)/;

function effectOf(forecast: Forecast): StorePlan['effect'] {
  const { kind, intent, steps } = forecast;
  if (intent.pruned) return 'remove';
  if (replacedIds(forecast).length > 0) return 'replace';
  if (steps.some((step) => step.kind === 'create')) return 'create';
  if (steps.length > 0) return 'update';
  if (kind === 'rename') return 'rename';
  if (kind === 'unchanged') return 'none';
  return kind === 'add' && connectorsNow(forecast).size > 0 && unmetOf(forecast).length === 0
    ? 'adopt'
    : 'record';
}

function phaseOf(forecast: Forecast): StorePlan['phase'] {
  const { farewell, status } = forecast.end.decision;
  if (farewell) return undefined;
  return reloadAwaits(forecast) ? 'Waiting' : status.phase;
}

function specNotes({ intent, before, steps, end }: Forecast): Note[] {
  if (!before) return [];
  const fieldsOf = ({ spec, labels }: Intent): object => ({ ...spec, labels });
  // The steps tell the whole story only if they reach Ready, and a pattern can take more tools later.
  const isCarriedOut = steps.length > 0 && end.decision.status.phase === 'Ready';
  return differences(fieldsOf(before.intent), fieldsOf(intent))
    .filter(
      ({ path, text }) =>
        !isCarriedOut || !SHOWN_BY_STEPS.test(path) || (path.startsWith('actions.') && isPattern(text)),
    )
    .map(({ text }) => ({ kind: 'spec', message: text }));
}

/** The OAuth client that users have authorized. Google is asked only when we are about to send our first. */
async function clientIdNow({ gemini }: Services, forecast: Forecast): Promise<string | undefined> {
  const { intent, before } = forecast;
  const sent = before?.status.memory.credentials?.clientId;
  const collectionId = wantedId(intent) ?? '';
  if (sent || !clientSecretOf(intent.spec) || !connectorsNow(forecast).has(collectionId)) return sent;
  return (await attempt(gemini.getClientId({ ...intent.spec, collectionId }))).value;
}

export async function storePlanOf(
  services: Services,
  forecast: Forecast,
  destinations: Destinations,
): Promise<StorePlan> {
  const { intent, kind, where, steps, assumptions } = forecast;
  const actions = actionsOf(forecast, services.clock.now());
  return {
    name: intent.name,
    where,
    change: kind,
    effect: effectOf(forecast),
    phase: phaseOf(forecast),
    steps: steps.map((step) => ({
      kind: step.kind,
      collectionId: step.collectionId,
      ...('part' in step && { part: step.part }),
      ...('app' in step && { app: step.app }),
      reason: step.reason,
    })),
    actions,
    notes: [
      ...redirectNotes(forecast, destinations),
      ...lifecycleNotes(forecast, await clientIdNow(services, forecast)),
      ...actionNotes(forecast, actions),
      ...specNotes(forecast),
      ...obstacleNotes(forecast),
      ...assumptions.map((message): Note => ({ kind: 'assumption', message })),
    ],
  };
}

/** An apply leaves it alone, so it is not looked at. */
export const orphanPlanOf = ({ intent, before }: StoreChange): StorePlan => ({
  name: intent.name,
  change: 'orphan',
  effect: 'orphan',
  steps: [],
  actions: { gained: [], lost: [], pending: [], held: [], enabled: before?.status.enabledActions ?? [] },
  notes: [],
});
