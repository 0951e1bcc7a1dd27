import type { RouteSpec } from './route.ts';
import type { SecretRef } from './secret-ref.ts';
import type { StoreSpec } from './store.ts';

export type RouteSecrets<T> = Partial<Record<'url' | 'signingKey' | 'routingKey', T>>;

export const routeSecretsOf = (route: RouteSpec): RouteSecrets<SecretRef> => ({
  url: route.url,
  signingKey: route.type === 'webhook' ? route.signingKey : undefined,
  routingKey: route.type === 'pagerDuty' ? route.routingKey : undefined,
});

function storeSecretsOf({ auth, health: { token } }: StoreSpec): (SecretRef | undefined)[] {
  const clientSecret = auth.type === 'oauth' && auth.clientSecret !== 'none' ? auth.clientSecret : undefined;
  return [clientSecret, token && 'tokenUrl' in token ? token.clientSecret : token];
}

export const secretsUsedBy = (spec: StoreSpec | RouteSpec): SecretRef[] =>
  ('server' in spec ? storeSecretsOf(spec) : Object.values(routeSecretsOf(spec))).filter(
    (ref) => ref !== undefined,
  );
