import type { RouteChange } from '../apply/changes.ts';
import type { RouteSpec } from '../spec/route.ts';
import { routeSecretsOf } from '../spec/secrets-used.ts';
import { differences } from './differences.ts';
import { type Note, noteIf, type RoutePlan } from './model.ts';
import { nameOfSecret } from './redirects.ts';

/** A signing key is no part of where alerts go. */
function destinationOf(spec: RouteSpec): string {
  const { url, routingKey } = routeSecretsOf(spec);
  const places = Object.entries({ url, routingKey }).flatMap(([field, ref]) =>
    ref ? `${field} in ${nameOfSecret(ref)}` : [],
  );
  return `${spec.type} (${places.join(', ')})`;
}

function notesOf({ kind, intent: { spec }, before }: RouteChange): Note[] {
  const to = destinationOf(spec);
  if (kind === 'prune') return [{ kind: 'remove', message: `Alerts no longer go to ${to}` }];
  if (!before) {
    const labels = Object.entries(spec.match).map(([key, value]) => `${key}=${value}`);
    const stores = labels.length > 0 ? `stores with ${labels.join(', ')}` : 'every store';
    const alerts = spec.minSeverity === 'critical' ? 'Critical alerts' : 'All alerts';
    return [{ kind: 'create', message: `${alerts} of ${stores} go to ${to}` }];
  }
  const from = destinationOf(before.value.spec);
  return [
    ...noteIf(from !== to, 'redirect', `Alerts will go to ${to}, no longer to ${from}`),
    ...differences(before.value.spec, spec)
      .filter(({ path }) => !/^(type|url|routingKey)\b/.test(path))
      .map(({ text }): Note => ({ kind: 'spec', message: text })),
  ];
}

export const routePlanOf = (change: RouteChange): RoutePlan => ({
  name: change.intent.name,
  where: change.where,
  change: change.kind,
  notes: notesOf(change),
});
