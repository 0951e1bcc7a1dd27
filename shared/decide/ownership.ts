import type { Connector } from '../gemini/resources.ts';
import type { Intent } from '../records/intent.ts';
import { type Memory, memorySchema, type Owned } from '../records/memory.ts';
import { MINUTE } from '../runtime/clock.ts';
import { shortDigestOf } from '../runtime/digest.ts';
import { collectionIdOf } from '../spec/defaults.ts';
import type { StoreSpec } from '../spec/store.ts';
import type { Observation } from './observation.ts';

/** How long a request that Google took is trusted before it is sent again. */
const PATIENCE = { create: 5 * MINUTE, delete: 30 * MINUTE };

/** The collection id that the store should be served by. A pruned store wants none. */
export const wantedId = ({ pruned, name, spec }: Intent): string | undefined =>
  pruned ? undefined : collectionIdOf(name, spec);

export const tokenGrantOf = (url: string, { health }: StoreSpec): string =>
  shortDigestOf([url, health.token]);

export const ownedBy = (memory: Memory, collectionId: string | undefined): Owned | undefined =>
  memory.owned.find((owned) => owned.collectionId === collectionId);

export const withOwned = (memory: Memory, owned: Owned): Memory => ({
  ...memory,
  owned: [...memory.owned.filter(({ collectionId }) => collectionId !== owned.collectionId), owned],
});

export function withRequest(memory: Memory, collectionId: string, request: Owned['request']): Memory {
  const owned = ownedBy(memory, collectionId);
  return owned ? withOwned(memory, { ...owned, request }) : memory;
}

/** With no record of ours, only the same URL shows that a connector is the one that the spec means. */
function isOurs(connector: Connector, owned: Owned | undefined, specUrl?: string): boolean {
  if (!connector.isCustomMcp) return false;
  return (
    owned?.confirmed || owned?.request?.accepted || [owned?.url, specUrl].includes(connector.settings.url)
  );
}

function openRequest(
  { request }: Owned,
  connector: Connector | null,
  memory: Memory,
  now: number,
): Owned['request'] {
  if (!request) return undefined;
  const isDone =
    request.kind === 'delete' ? connector === null : connector !== null && connector.state !== 'activating';
  const trustedUntil = request.accepted ? request.at + PATIENCE[request.kind] : memory.uncertainUntil;
  return isDone || now >= trustedUntil ? undefined : request;
}

function refresh(owned: Owned, intent: Intent, memory: Memory, seen: Observation, now: number): Owned[] {
  const isWanted = owned.collectionId === wantedId(intent);
  const connector = seen.connectors.get(owned.collectionId);
  const apps = isWanted ? [...new Set([...owned.apps, intent.spec.app])] : owned.apps;
  if (connector === undefined) return [{ ...owned, apps }];
  if (connector && !isOurs(connector, owned, isWanted ? intent.spec.server.url : undefined)) return [];
  const request = openRequest(owned, connector, memory, now);
  if (!connector) return [{ ...owned, apps, request, confirmed: false }];

  const mayBeIn = (app: string): boolean =>
    (isWanted && app === intent.spec.app) ||
    now < memory.uncertainUntil ||
    !seen.apps.has(app) ||
    Boolean(seen.apps.get(app)?.dataStoreIds.includes(connector.dataStoreId));
  const { url, authType } = connector.settings;
  return [
    {
      ...owned,
      url: url || owned.url,
      authType,
      tokenGrant:
        isWanted && url === intent.spec.server.url ? tokenGrantOf(url, intent.spec) : owned.tokenGrant,
      confirmed: true,
      request,
      apps: isWanted ? apps.filter(mayBeIn) : apps,
    },
  ];
}

/** `refresh` drops it again unless Google's connector has this URL. */
const toAdopt = (collectionId: string, { server }: StoreSpec): Owned => ({
  collectionId,
  url: server.url,
  authType: '',
  confirmed: false,
  adopted: true,
  apps: [],
  paused: [],
});

/** Which connectors are ours: adopts one, and starts afresh when another is to serve the store. */
export function learnOwnership(intent: Intent, memory: Memory, seen: Observation, now: number): Memory {
  const id = wantedId(intent);
  const connector = id === undefined ? undefined : seen.connectors.get(id);
  const before = ownedBy(memory, id);
  const found = id !== undefined && connector && !before ? [toAdopt(id, intent.spec)] : [];
  const owned = [...memory.owned, ...found].flatMap((entry) => refresh(entry, intent, memory, seen, now));
  if (id === undefined) return { ...memory, owned };

  const vanished = connector === null && before?.confirmed && !before.request?.accepted;
  const isGone = vanished || (connector === null && before?.request?.kind === 'delete');
  if (id === memory.subject && !isGone) return { ...memory, owned };
  const { uncertainUntil, reloadRequestSeen, health, setbacks } = memory;
  return {
    ...memorySchema.parse({}),
    owned,
    subject: id,
    uncertainUntil,
    reloadRequestSeen,
    health,
    setbacks,
  };
}
