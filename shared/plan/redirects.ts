import { settingsOf } from '../gemini/resources.ts';
import { sameJson } from '../runtime/digest.ts';
import type { SecretRef } from '../spec/secret-ref.ts';
import type { StoreSpec } from '../spec/store.ts';
import { connectorsNow } from './connectors.ts';
import { clientSecretOf, type Forecast } from './forecast.ts';
import { type Note, noteIf } from './model.ts';

// Every change to where a secret or a user's data goes. These come from the specs and not from the steps, since
// a change that waits today runs later with no second review.

interface Flow {
  field: string;
  secret: string;
  to: string;
}

/** By a secret's name, the origins that applied specs send it to. */
export type Destinations = ReadonlyMap<string, ReadonlySet<string>>;

export const nameOfSecret = (ref: SecretRef): string => ('env' in ref ? `$${ref.env}` : ref.secretManager);

const originOf = (url: string): string => URL.parse(url)?.origin ?? url;
const anyVersion = (secret: string): string => secret.replace(/\/versions\/[^/]+$/, '');

function flowsOf({ auth, health: { token }, server }: StoreSpec): Flow[] {
  const flows: Flow[] = [];
  if (auth.type === 'oauth' && typeof auth.clientSecret === 'object')
    flows.push({ field: 'auth.clientSecret', secret: nameOfSecret(auth.clientSecret), to: auth.tokenUrl });
  if (token && 'tokenUrl' in token) {
    const secret = nameOfSecret(token.clientSecret);
    flows.push({ field: 'health.token.clientSecret', secret, to: token.tokenUrl });
    flows.push({ field: 'health.token', secret: `a token got with ${secret}`, to: server.url });
  } else if (token) flows.push({ field: 'health.token', secret: nameOfSecret(token), to: server.url });
  return flows;
}

export function destinationsOf(applied: readonly StoreSpec[]): Destinations {
  const destinations = new Map<string, Set<string>>();
  for (const { secret, to } of applied.flatMap(flowsOf)) {
    const key = anyVersion(secret);
    destinations.set(key, (destinations.get(key) ?? new Set<string>()).add(originOf(to)));
  }
  return destinations;
}

function secretNotes({ intent, before }: Forecast, destinations: Destinations): Note[] {
  const earlier = before ? flowsOf(before.intent.spec) : [];
  return flowsOf(intent.spec).flatMap((flow) => {
    const { field, secret, to } = flow;
    const was = earlier.find((other) => other.field === field);
    if (sameJson(was, flow)) return [];
    const message = `${field} (${secret}) will be sent to ${to}`;
    if (was && was.to !== to) return { kind: 'redirect', message: `${message}, no longer to ${was.to}` };
    const isDiverted = destinations.get(anyVersion(secret))?.has(originOf(to)) === false;
    if (isDiverted) return { kind: 'redirect', message: `${message}, where no applied spec sends it` };
    return { kind: 'secret', message };
  });
}

export function redirectNotes(forecast: Forecast, destinations: Destinations): Note[] {
  const { intent, before } = forecast;
  if (intent.pruned) return [];
  const [serving] = connectorsNow(forecast).values();
  const was = serving?.settings ?? (before && settingsOf(before.intent.spec));
  const is = settingsOf(intent.spec);
  const moved = (what: string, from: string | undefined, to: string | undefined, cargo: string): Note[] =>
    noteIf(
      from && to && from !== to,
      'redirect',
      `The ${what} changes from ${from} to ${to}. ${cargo} will go there.`,
    );
  const codes =
    clientSecretOf(intent.spec) === 'none' ? "Users' codes" : "The client secret and users' codes";
  const { caBundle, token } = intent.spec.health;
  return [
    ...moved('server URL', was?.url, is.url, is.oauth ? "Users' tokens and data" : "Users' data"),
    ...moved('token URL', was?.oauth?.tokenUrl, is.oauth?.tokenUrl, codes),
    ...moved('sign-in URL', was?.oauth?.authorizationUrl, is.oauth?.authorizationUrl, 'Users who sign in'),
    ...secretNotes(forecast, destinations),
    ...noteIf(
      token && caBundle && before && before.intent.spec.health.caBundle !== caBundle,
      'redirect',
      'health.caBundle changes, so other certificates are trusted with health.token.',
    ),
  ];
}
