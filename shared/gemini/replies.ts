import * as z from 'zod';
import { byName } from '../runtime/names.ts';
import { type App, type Connector, type ConnectorSettings, dataStoreIdOf } from './resources.ts';

// Google leaves out empty values and adds fields and enum values at will, so each of these is lenient.

const text = z.string().default('');
const names = z.array(z.string()).default([]);
const object = z.record(z.string(), z.unknown());
/** Google ignores a flag that is not a JSON boolean. */
const flag = z
  .unknown()
  .optional()
  .transform((value) => value === true);
/** The default spares the cost of a caught failure for each one that is left out. */
const param = text.catch('');
const pointer = z.string().optional();

const lastSegment = (name: string): string => name.slice(name.lastIndexOf('/') + 1);

const actionParams = z.object({
  instance_uri: param,
  auth_type: param,
  auth_uri: param,
  token_uri: param,
  scopes: param,
  auth_uri_params: param,
  pkce_support_enabled: flag,
  client_secret_basic_override: flag,
  use_agent_gateway_egress: flag,
  agent_gateway_engine: param,
  mcp_server_description: param,
  mcp_agent_instructions: param,
  citation_mappings: z
    .record(
      z.string(),
      z.object({ items: pointer, uri: text, title: pointer, snippet: pointer, id: pointer }),
    )
    .default({})
    .catch({}),
});

const wireConnector = z.object({
  name: z.string(),
  dataSource: text,
  state: text,
  actionState: text,
  errors: z.array(z.object({ message: text })).default([]),
  blockingReasons: names,
  tag: text,
  params: z.object({ instance_uri: param }).prefault({ instance_uri: '' }),
  entities: z.array(z.object({ dataStore: text })).default([]),
  actionConfig: z.looseObject({ isActionConfigured: flag, actionParams: object.default({}) }).prefault({}),
  bapConfig: z.looseObject({ enabledActions: names }).prefault({}),
  dynamicTools: z.array(z.object({ name: z.string(), description: text, readonly: flag })).default([]),
  dataProtectionPolicy: z
    .object({ sensitiveDataProtectionPolicy: z.object({ policy: text }).optional() })
    .optional(),
});

type WireConnector = z.output<typeof wireConnector>;

function stateOf({ state, actionState }: WireConnector): Connector['state'] {
  if ([state, actionState].some((value) => value === 'FAILED' || value === 'INITIALIZATION_FAILED'))
    return 'failed';
  return ['ACTIVE', 'RUNNING', 'WARNING'].includes(state) && actionState !== 'CREATING'
    ? 'active'
    : 'activating';
}

function authTypeOf({ auth_type: type, token_uri: tokenUrl }: z.output<typeof actionParams>): string {
  if (type === 'OAUTH' || (type === '' && tokenUrl !== '')) return 'oauth';
  return type === 'NO_AUTH' || type === '' ? 'none' : type.slice(0, 40);
}

function readSettings(wire: WireConnector): ConnectorSettings {
  const params = actionParams.parse(wire.actionConfig.actionParams);
  const authType = authTypeOf(params);
  return {
    url: params.instance_uri || wire.params.instance_uri,
    authType,
    oauth:
      authType === 'oauth'
        ? {
            authorizationUrl: params.auth_uri,
            tokenUrl: params.token_uri,
            scopes: [...new Set(params.scopes.split(/\s+/).filter(Boolean))].sort(),
            authorizationParams: Object.fromEntries(new URLSearchParams(params.auth_uri_params)),
            pkce: params.pkce_support_enabled,
            basicAuth: params.client_secret_basic_override,
          }
        : null,
    gateway: params.use_agent_gateway_egress ? lastSegment(params.agent_gateway_engine) || '?' : '',
    description: params.mcp_server_description,
    instructions: params.mcp_agent_instructions,
    citations: params.citation_mappings,
    sensitiveDataPolicy: wire.dataProtectionPolicy?.sensitiveDataProtectionPolicy?.policy ?? '',
  };
}

export const connectorReply: z.ZodType<Connector> = wireConnector.transform((wire) => {
  const state =
    wire.actionState && wire.actionState !== wire.state
      ? `${wire.state}, actions ${wire.actionState}`
      : wire.state;
  const dataStore = wire.entities.find((entity) => entity.dataStore)?.dataStore;
  return {
    isCustomMcp: wire.dataSource === 'custom_mcp',
    state: stateOf(wire),
    stateDetail: [state, ...wire.errors.map((error) => error.message), ...wire.blockingReasons].join(': '),
    settings: readSettings(wire),
    tag: wire.tag,
    actionsConfigured: wire.actionConfig.isActionConfigured,
    dataStoreId: dataStore ? lastSegment(dataStore) : dataStoreIdOf(wire.name.split('/').at(-2) ?? ''),
    enabled: [...new Set(wire.bapConfig.enabledActions)].sort(),
    catalogue: wire.dynamicTools
      .map(({ name, description, readonly }) => ({ name, description, readOnly: readonly }))
      .sort(byName),
    asRead: {
      bapConfig: wire.bapConfig,
      actionConfig: wire.actionConfig,
      actionParams: wire.actionConfig.actionParams,
    },
  };
});

export const appReply: z.ZodType<App> = z
  .object({
    name: z.string(),
    dataStoreIds: names,
    agentGatewaySetting: z.object({ defaultEgressAgentGateway: z.unknown().optional() }).optional(),
  })
  .transform(({ name, dataStoreIds, agentGatewaySetting }) => ({
    name,
    id: lastSegment(name),
    dataStoreIds,
    hasGateway: Boolean(agentGatewaySetting?.defaultEgressAgentGateway),
  }));

export const collectionReply = z
  .object({ name: z.string(), displayName: text, dataConnector: z.object({ dataSource: text }).optional() })
  .transform(({ name, displayName, dataConnector }) => ({
    collectionId: lastSegment(name),
    displayName,
    isCustomMcp: dataConnector?.dataSource === 'custom_mcp',
  }));

export type Collection = z.output<typeof collectionReply>;

export const operationReply = z.object({
  error: z.object({ code: z.number().default(2), message: text }).optional(),
});

export const invokeReply = z.object({
  result: z.object({ tools: z.array(z.unknown()).default([]), nextCursor: z.string().optional() }).optional(),
  error: z.object({ message: text }).optional(),
});

export const pageOf = <T>(
  field: string,
  item: z.ZodType<T>,
): z.ZodType<{ items: T[]; nextPageToken?: string }> =>
  object
    .transform((page): unknown => ({ items: page[field] ?? [], nextPageToken: page.nextPageToken }))
    .pipe(z.object({ items: z.array(item), nextPageToken: z.string().optional() }));
