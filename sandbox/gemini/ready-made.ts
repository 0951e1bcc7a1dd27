import type { Json, Place, Store, ToolDefinition } from './records.ts';
import { placeAt, type Address } from './refs.ts';
import { putStore, type ConnectorJson } from './stores.ts';
import { catalogueOf } from './tools.ts';
import type { World } from './world.ts';

// Apps and stores that exist at once, as if someone had made them earlier.

export interface NewApp extends Address {
  /** Ids that do not exist yet are made as plain data stores. */
  dataStoreIds?: string[];
  /** True, or the name of an Agent Gateway. */
  gateway?: boolean | string;
  createdWithOne?: boolean;
}

export interface NewStore extends Address {
  displayName?: string;
  url?: string;
  /** Laid over a no-auth connector's action params. */
  actionParams?: Json;
  /** Laid over the whole connector, unchecked. */
  connector?: ConnectorJson;
  /** The catalogue, as if a reload had found these. */
  tools?: readonly ToolDefinition[];
  enabledActions?: string[];
  /** The app that it is attached to. */
  app?: string;
}

function defaultGatewayOf({ project, location }: Place): string {
  const region = location === 'eu' ? 'europe-west1' : 'us-central1';
  return `projects/${project.number}/locations/${region}/agentGateways/egress`;
}

/** With an empty list. */
export function makeApp(world: World, made: NewApp): void {
  const { id, gateway, createdWithOne = false } = made;
  const place = placeAt(world, made);
  place.apps.set(id, {
    id,
    displayName: id,
    dataStoreIds: [],
    gateway: gateway === true ? defaultGatewayOf(place) : gateway || undefined,
    createdWithOne,
  });
}

/** In no app. */
export function makeStore(world: World, made: NewStore): Store {
  const actionParams = {
    instance_uri: made.url,
    auth_type: 'NO_AUTH',
    mcp_server_source: 'BYO_MCP',
    ...made.actionParams,
  };
  const store = putStore(world, placeAt(world, made), made.id, made.displayName ?? made.id, {
    dataSource: 'custom_mcp',
    refreshInterval: '86400s',
    connectorModes: ['FEDERATED'],
    entities: [{ entityName: 'mcp_data' }],
    actionConfig: { createBapConnection: true, isActionConfigured: true, actionParams },
    bapConfig: { supportedConnectorModes: ['ACTIONS'] },
    ...structuredClone(made.connector),
  });
  store.state = typeof made.connector?.state === 'string' ? made.connector.state : 'ACTIVE';
  if (made.enabledActions) store.enabledActions = [...made.enabledActions];
  if (made.tools) store.catalogue = catalogueOf(made.tools, store.enabledActions);
  return store;
}
