import { WHY_SET } from '../decide/drift.ts';
import { wantedId } from '../decide/ownership.ts';
import { isJustForgotten } from '../decide/requests.ts';
import type { Step, StepOf } from '../decide/step.ts';
import { settingsOf } from '../gemini/resources.ts';
import { isMapping } from '../runtime/json.ts';
import { listOf } from '../runtime/text.ts';
import { connectorsNow, replacedIds } from './connectors.ts';
import { differences } from './differences.ts';
import type { Forecast } from './forecast.ts';
import { type Note, noteIf } from './model.ts';

// What happens to the store itself, in a reviewer's words.

/** A secret's version can be a hash of it, so the credentials are never shown. */
function settingNotes({ part, before, after, reason }: StepOf<'configure'>): Note[] {
  if (part === 'actionsConfigured') return [{ kind: 'setting', message: 'Marks its actions as configured' }];
  if (isMapping(after) && part === 'connection' && 'version' in after)
    return [{ kind: 'setting', message: `Sends Google the OAuth client's credentials (${reason})` }];
  const drift = reason === WHY_SET.drift ? ' (undoes a change made outside git)' : '';
  return differences(before, after, part === 'connection' ? 'auth' : part).map(({ text }) => ({
    kind: 'setting',
    message: text + drift,
  }));
}

function stepNotes({ intent: { spec } }: Forecast, step: Step): Note[] {
  const { collectionId: id, kind } = step;
  switch (kind) {
    case 'create':
      return [{ kind, message: `Creates ${id} in ${spec.project}/${spec.location}, for ${step.url}` }];
    case 'configure':
      return settingNotes(step);
    case 'attach':
      return [{ kind, message: `Attaches ${id} to the app ${step.app}` }];
    case 'detach':
      return [{ kind, message: `Detaches ${id} from the app ${step.app}` }];
    case 'reload':
      return [{ kind, message: `Reloads the tools (${step.reason})` }];
    default:
      return [];
  }
}

function fateOf({ intent }: Forecast, ids: string[]): string {
  if (isJustForgotten(intent))
    return 'It stays at Google as it is, with the same actions on, and nothing manages it.';
  if (ids.length === 0) return 'Nothing of it is left at Google.';
  return intent.spec.onRemove === 'delete'
    ? `${listOf(ids)} is DELETED at Google: users' authorizations are lost, and the id is locked for hours.`
    : `${listOf(ids)} is kept at Google, with its actions off and out of its app.`;
}

/** Grants belong to one connector, one client and one set of scopes. `clientId` is the one that Google holds. */
function whyReauthorize(forecast: Forecast, clientId: string | undefined): string[] {
  const { spec, pruned } = forecast.intent;
  const [serving] = connectorsNow(forecast).values();
  if (pruned || spec.auth.type !== 'oauth' || !serving) return [];
  if (replacedIds(forecast).length > 0) return ['the store is a new one to Google'];
  const { oauth } = serving.settings;
  const changed = oauth ? differences(oauth, settingsOf(spec).oauth).map(({ path }) => path) : [];
  const isNewClient = clientId && spec.auth.clientSecret && clientId !== spec.auth.clientId;
  return [
    ...changed.filter((path) => ['authorizationUrl', 'tokenUrl', 'scopes'].includes(path)),
    ...(isNewClient ? ['clientId'] : []),
  ].map((field) => `auth.${field} changes`);
}

export function lifecycleNotes(forecast: Forecast, clientId: string | undefined): Note[] {
  const { intent, before, kind, steps } = forecast;
  const replaced = replacedIds(forecast);
  const reasons = whyReauthorize(forecast, clientId);
  return [
    ...noteIf(kind === 'rename', 'rename', `Renamed from ${before?.intent.name}. It keeps its connector.`),
    ...noteIf(
      replaced.length,
      'replace',
      `${wantedId(intent)} replaces ${listOf(replaced)}, which serves until the new one is Ready. Then ${fateOf(forecast, replaced)}`,
    ),
    ...noteIf(intent.pruned, 'remove', fateOf(forecast, [...connectorsNow(forecast).keys()])),
    ...noteIf(reasons.length, 'reauthorize', `Users must authorize again: ${reasons.join(', ')}.`),
    ...steps.flatMap((step) => stepNotes(forecast, step)),
  ];
}
