import * as z from 'zod';
import {
  ACTION_KEYS,
  TEXT_KEYS,
  checkComplete,
  checkEgress,
  checkKeys,
  deniedByOrgPolicy,
  gatewayApp,
  mergeParams,
} from './action-params.ts';
import { OUTPUT_ONLY, connectorBody, type ConnectorBody } from './connector-body.ts';
import { checkRoomFor, checkUnlocked } from './data-stores.ts';
import { ApiError, invalid } from './errors.ts';
import { finish, startOperation, typeName } from './operations.ts';
import { collectionName, dataStoreIdsOf, type App, type Json, type Store } from './records.ts';
import { connectorView, putStore } from './stores.ts';
import { checkDisplayName, checkId, message, parseBody, struct } from './wire.ts';
import { placeOf, type Call, type World } from './world.ts';

const setUpBody = message({
  collectionId: z.string(),
  collectionDisplayName: z.string(),
  dataConnector: connectorBody,
});

const NOT_STORED = new Set([...OUTPUT_ONLY.split(/\s+/), 'dynamicTools', 'params', 'jsonParams']);

function paramsOf({ params, jsonParams }: ConnectorBody): Json {
  try {
    return params ?? struct.parse(JSON.parse(jsonParams ?? '{}'));
  } catch {
    throw invalid('Field "jsonParams" must hold a JSON object.');
  }
}

/** Checks a new connector, and gives the action params that Google would keep. */
function admit({ switches, orgPolicy }: World, connector: ConnectorBody): Json {
  if (connector.dataSource !== 'custom_mcp')
    throw invalid('The sandbox creates only the data source custom_mcp.');
  if (!connector.refreshInterval) throw invalid('Field "refreshInterval" is required.');
  const params = paramsOf(connector);
  checkKeys(params, ['oauth_access_token']);
  if (!params.oauth_access_token)
    throw invalid('Missing Parameter Private App Access Token for Custom MCP Server.');

  const sent = connector.actionConfig?.actionParams ?? {};
  if (sent.auth_type === 'NO_AUTH' && switches.noAuthDescription === 'refused') {
    checkKeys(
      sent,
      ACTION_KEYS.filter((key) => !TEXT_KEYS.includes(key)),
    );
  }
  const actionParams = mergeParams({}, sent);
  checkComplete(actionParams);

  if (orgPolicy.disableCustomMcpServerConnector) throw deniedByOrgPolicy('disableCustomMcpServerConnector');
  if (orgPolicy.allowedDataSources?.includes('custom_mcp') === false)
    throw deniedByOrgPolicy('allowedDataSources');
  checkEgress(orgPolicy, actionParams);
  return actionParams;
}

/** `app` is the one whose gateway the store uses. */
function activate(call: Call, store: Store, operation: Json, app: App | undefined): void {
  store.state = 'ACTIVE';
  if (app && call.world.switches.gatewaySelfAttach) {
    app.dataStoreIds = [...new Set([...app.dataStoreIds, ...dataStoreIdsOf(store)])];
  }
  finish(operation, typeName(call, 'DataConnector'), connectorView(store));
}

function fail(store: Store, operation: Json, why: string): void {
  const error = { code: 9, message: why };
  store.state = 'INITIALIZATION_FAILED';
  store.settings.errors = [error];
  Object.assign(operation, { done: true, error });
}

function create(
  call: Call,
  id: string,
  displayName: string | undefined,
  connector: ConnectorBody,
): [Store, Json] {
  const { world } = call;
  const place = placeOf(call);
  checkId('collectionId', id);
  checkDisplayName(displayName);
  const actionParams = admit(world, connector);
  const app = gatewayApp(place, actionParams);
  const name = collectionName(place, id);
  checkUnlocked(world, name);
  if (place.stores.has(id) || id === 'default_collection')
    throw new ApiError(409, `Collection ${name} already exists.`);
  for (const { entityName } of connector.entities ?? [])
    checkRoomFor(world, place, `${id}_${entityName ?? ''}`);

  const store = putStore(world, place, id, displayName, {
    ...Object.fromEntries(Object.entries(connector).filter(([field]) => !NOT_STORED.has(field))),
    connectorType: 'REMOTE_MCP',
    connectorModes: connector.connectorModes?.filter((mode) => mode !== 'ACTIONS'),
    actionConfig: {
      isActionConfigured: connector.actionConfig?.createBapConnection,
      ...connector.actionConfig,
      actionParams,
    },
  });
  store.visibleAt += world.timing.notFoundMs;
  store.patchableAt += world.timing.activationMs + world.timing.initializingMs;

  const operation = startOperation(world, place.name, 'set-up-data-connector');
  const failure = connector.connectorModes?.includes('FEDERATED')
    ? world.doomed.get(id)
    : 'A custom MCP connector needs the FEDERATED connector mode.';
  world.after(world.timing.activationMs, () =>
    failure === undefined ? activate(call, store, operation, app) : fail(store, operation, failure),
  );
  return [store, operation];
}

export function setUpDataConnector(call: Call): Json {
  const { collectionId = '', collectionDisplayName, dataConnector = {} } = parseBody(setUpBody, call.body);
  const [store, operation] = create(call, collectionId, collectionDisplayName, dataConnector);
  if (call.world.switches.createOperation === 'pending404')
    return { name: `${String(operation.name)}-unlisted` };
  return finish({ name: operation.name }, typeName(call, 'DataConnector'), connectorView(store));
}

/** Terraform's route. Its provider waits on the operation, so this one can always be polled. */
export function setUpDataConnectorV2(call: Call): Json {
  const id = call.query.get('collectionId') ?? '';
  const displayName = call.query.get('collectionDisplayName') ?? undefined;
  const [, operation] = create(call, id, displayName, parseBody(connectorBody, call.body));
  return { ...operation };
}
