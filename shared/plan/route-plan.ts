import type { RouteChange } from '../apply/changes.ts';
import type { SecretRef } from '../spec/secret-ref.ts';
import type { RouteSpec } from '../spec/route.ts';
import { differences } from './differences.ts';
import { type Note, noteIf, type RoutePlan } from './model.ts';
import { nameOfSecret } from './redirects.ts';

const secretsOf = (spec: RouteSpec): Record<string, SecretRef | undefined> => ({
  url: spec.url,
  routingKey: 'routingKey' in spec ? spec.routingKey : undefined,
});

const destinationOf = (spec: RouteSpec): string =>
  `${spec.type} (${Object.entries(secretsOf(spec))
    .flatMap(([field, ref]) => (ref ? `${field} in ${nameOfSecret(ref)}` : []))
    .join(', ')})`;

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
