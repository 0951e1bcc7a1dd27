import type { StoreSpec } from './store.ts';

// The defaults that depend on another field, which the schema cannot fill in.

export const collectionIdOf = (name: string, spec: StoreSpec): string => spec.collectionId ?? name;

/** The name before a rename stays the default, so that a rename changes nothing at Google. */
export const displayNameOf = (store: { name: string; formerName?: string; spec: StoreSpec }): string =>
  store.spec.displayName ?? store.formerName ?? store.name;

export const probeRouteOf = (spec: StoreSpec): 'direct' | 'gemini' | 'none' =>
  spec.health.via ?? (spec.server.agentGateway ? 'gemini' : 'direct');

/** How a probe through Gemini fails is unconfirmed, so it switches nothing off unless the spec says to. */
export const onDownOf = (spec: StoreSpec): 'switchOff' | 'alert' =>
  spec.health.onDown ?? (probeRouteOf(spec) === 'gemini' ? 'alert' : 'switchOff');
