import { isCloudRunUrl } from '../mcp/google-fronts.ts';
import { probeRouteOf } from '../spec/defaults.ts';
import type { RouteSpec } from '../spec/route.ts';
import { secretsUsedBy } from '../spec/secrets-used.ts';
import type { StoreSpec } from '../spec/store.ts';

export interface Grant {
  to: string;
  on: string;
  /** A predefined role, or the permissions for a custom one. */
  access: string[];
  why: string;
}

const OPERATOR = "the operator's service account";
const discoveryEngine = (...names: string[]): string[] => names.map((name) => `discoveryengine.${name}`);

const READ = [
  ...discoveryEngine(
    'collections.get',
    'collections.list',
    'dataConnectors.get',
    'engines.get',
    'engines.list',
  ),
  'serviceusage.services.use',
];
const WRITE = discoveryEngine(
  'locations.setUpDataConnector',
  'dataConnectors.update',
  'dataStores.create',
  'engines.update',
  'operations.get',
);

function projectGrants(spec: StoreSpec): Grant[] {
  const manages = spec.mode === 'manage';
  const needs: [boolean, string[], string][] = [
    [true, READ, 'To read stores and apps.'],
    [manages, WRITE, 'To create, change and attach stores.'],
    [manages && spec.onRemove === 'delete', discoveryEngine('collections.delete'), 'For onRemove: delete.'],
    [
      probeRouteOf(spec) === 'gemini',
      discoveryEngine('dataConnectors.executeAction'),
      'Optional, to probe through Gemini. It also allows calling tools.',
    ],
  ];
  return needs
    .filter(([needed]) => needed)
    .map(([, access, why]) => ({ to: OPERATOR, on: `projects/${spec.project}`, access, why }));
}

function cloudRunGrants(spec: StoreSpec): Grant[] {
  const url = new URL(spec.server.url);
  if (!isCloudRunUrl(url)) return [];
  const invoker = { on: `the Cloud Run service at ${url.hostname}`, access: ['roles/run.invoker'] };
  const number = /^\d+$/.test(spec.project) ? spec.project : `<number of ${spec.project}>`;
  const gemini = {
    to: `service-${number}@gcp-sa-discoveryengine.iam.gserviceaccount.com`,
    ...invoker,
    why: 'For Gemini to call it, if it is private.',
  };
  const probe = { to: OPERATOR, ...invoker, why: 'To probe it, if it is private.' };
  return probeRouteOf(spec) === 'direct' ? [gemini, probe] : [gemini];
}

/** The Secret Manager secrets that the specs refer to, without their versions. */
export const secretsOf = (stores: readonly StoreSpec[], routes: readonly RouteSpec[]): string[] =>
  [...stores, ...routes]
    .flatMap(secretsUsedBy)
    .flatMap((secret) =>
      'secretManager' in secret ? [secret.secretManager.replace(/\/versions\/[^/]+$/, '')] : [],
    );

/** The least access that the specs need, each grant once. */
export function grantsFor(stores: readonly StoreSpec[], routes: readonly RouteSpec[]): Grant[] {
  const grants = [
    ...stores.flatMap(projectGrants),
    ...secretsOf(stores, routes).map((on) => ({
      to: OPERATOR,
      on,
      access: ['roles/secretmanager.secretAccessor'],
      why: 'To read a secret that a spec refers to.',
    })),
    ...stores.flatMap(cloudRunGrants),
  ];
  return [...new Map(grants.map((grant) => [JSON.stringify(grant), grant])).values()];
}
