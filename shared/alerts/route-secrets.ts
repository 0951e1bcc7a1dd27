import type { SecretRef } from '../spec/secret-ref.ts';
import type { RouteSpec } from '../spec/route.ts';

export type RouteSecrets<T> = Partial<Record<'url' | 'signingKey' | 'routingKey', T>>;

export const secretRefsOf = (route: RouteSpec): RouteSecrets<SecretRef> => ({
  url: route.url,
  signingKey: route.type === 'webhook' ? route.signingKey : undefined,
  routingKey: route.type === 'pagerDuty' ? route.routingKey : undefined,
});
