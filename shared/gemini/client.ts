import * as z from 'zod';
import type { GoogleApi } from '../google/api.ts';
import { attempt, GoogleError } from '../google/failure.ts';
import type { GoogleRequest } from '../google/transport.ts';
import { createBody, type Patch, type Wanted } from './bodies.ts';
import {
  appReply,
  type Collection,
  collectionReply,
  connectorReply,
  invokeReply,
  operationReply,
  pageOf,
} from './replies.ts';
import type { App, AppRef, Connector, ConnectorRef, Place } from './resources.ts';

const anything = z.unknown();
const DEFAULT_COLLECTION = '/collections/default_collection';

/** An operation's error carries a gRPC code. */
const HTTP_STATUS_OF: Record<number, number> = {
  4: 504,
  5: 404,
  6: 409,
  7: 403,
  8: 429,
  10: 409,
  13: 500,
  14: 503,
  16: 401,
};

export const originOf = (location: Place['location']): string =>
  `https://${location === 'global' ? '' : `${location}-`}discoveryengine.googleapis.com`;

const collectionPath = (ref: ConnectorRef): string => `/collections/${encodeURIComponent(ref.collectionId)}`;
const connectorPath = (ref: ConnectorRef): string => `${collectionPath(ref)}/dataConnector`;
const appPath = (ref: AppRef): string => `${DEFAULT_COLLECTION}/engines/${encodeURIComponent(ref.app)}`;

/** The Discovery Engine calls that the operator makes. Each fails only with a GoogleError. */
export class GeminiClient {
  readonly #api: GoogleApi;
  readonly #endpoint: string | undefined;

  constructor(api: GoogleApi, endpoint?: string) {
    this.#api = api;
    this.#endpoint = endpoint;
  }

  getConnector(ref: ConnectorRef): Promise<Connector | null> {
    return this.#api.find(this.#request('GET', ref, connectorPath(ref)), connectorReply);
  }

  getCollection(ref: ConnectorRef): Promise<Collection | null> {
    return this.#api.find(this.#request('GET', ref, collectionPath(ref)), collectionReply);
  }

  async getClientId(ref: ConnectorRef): Promise<string | undefined> {
    const request = this.#request('GET', ref, `${connectorPath(ref)}:getConnectorSecret`);
    return (await this.#api.call(request, z.object({ clientId: z.string().optional() }))).clientId;
  }

  listCollections(place: Place): Promise<Collection[]> {
    return this.#api.list(
      this.#request('GET', place, '/collections?pageSize=1000'),
      pageOf('collections', collectionReply),
    );
  }

  getApp(ref: AppRef): Promise<App | null> {
    return this.#api.find(this.#request('GET', ref, appPath(ref)), appReply);
  }

  listApps(place: Place): Promise<App[]> {
    return this.#api.list(
      this.#request('GET', place, `${DEFAULT_COLLECTION}/engines`),
      pageOf('engines', appReply),
    );
  }

  /** Google may refuse the texts on a create. They are then left out, for a patch to set. */
  async createConnector(ref: ConnectorRef, wanted: Wanted): Promise<void> {
    const create = (withTexts: boolean): Promise<void> =>
      this.#operation(
        this.#request('POST', ref, ':setUpDataConnector', createBody(ref.collectionId, wanted, withTexts)),
      );
    const { failure } = await attempt(create(true));
    if (!failure) return;
    const hasTexts = wanted.settings.description !== '' || wanted.settings.instructions !== '';
    if (
      !hasTexts ||
      !/parameters must be one of|mcp_server_description|mcp_agent_instructions/.test(failure.message)
    ) {
      throw new GoogleError(failure);
    }
    await create(false);
  }

  async patchConnector(ref: ConnectorRef, { version, mask, body, plainBody }: Patch): Promise<void> {
    const send = (content: unknown): Promise<unknown> =>
      this.#api.call(
        this.#request('PATCH', ref, `${connectorPath(ref)}?updateMask=${mask}`, content, version),
        anything,
      );
    const { failure } = await attempt(send(body));
    if (!failure) return;
    if (!plainBody || failure.class !== 'terminal') throw new GoogleError(failure);
    await send(plainBody);
  }

  async setDisplayName(ref: ConnectorRef, displayName: string): Promise<void> {
    await this.#api.call(
      this.#request('PATCH', ref, `${collectionPath(ref)}?updateMask=displayName`, { displayName }),
      anything,
    );
  }

  /** The console's own method. It is not public, so expect a refusal. */
  reloadTools(ref: ConnectorRef): Promise<void> {
    return this.#operation(this.#request('POST', ref, `${connectorPath(ref)}:refreshDataConnectorTools`, {}));
  }

  listToolsPage(ref: ConnectorRef, cursor?: string): Promise<z.output<typeof invokeReply>> {
    const body = { method: 'tools/list', params: cursor === undefined ? undefined : { cursor } };
    return this.#api.call(
      this.#request('POST', ref, `${connectorPath(ref)}:invokeConnectorMcp`, body),
      invokeReply,
    );
  }

  deleteConnector(ref: ConnectorRef): Promise<void> {
    return this.#operation(this.#request('DELETE', ref, collectionPath(ref)));
  }

  setAppStores(ref: AppRef, dataStoreIds: readonly string[]): Promise<void> {
    return this.#operation(
      this.#request('PATCH', ref, `${appPath(ref)}?updateMask=dataStoreIds`, { dataStoreIds }),
    );
  }

  /** An empty data store, to pad an app's list. One that exists will do. */
  async ensureEmptyDataStore(place: Place, id: string): Promise<void> {
    const body = {
      displayName: 'mcpop companion (empty)',
      industryVertical: 'GENERIC',
      solutionTypes: ['SOLUTION_TYPE_SEARCH'],
      contentConfig: 'NO_CONTENT',
    };
    const path = `${DEFAULT_COLLECTION}/dataStores?dataStoreId=${encodeURIComponent(id)}`;
    const { failure } = await attempt(this.#operation(this.#request('POST', place, path, body)));
    if (failure && (failure.httpStatus !== 409 || failure.code === 'IdLocked'))
      throw new GoogleError(failure);
  }

  /** Only an inline error is read: polling an operation may give 404 though the work succeeds. */
  async #operation(request: GoogleRequest): Promise<void> {
    const { error } = await this.#api.call(request, operationReply.catch({}));
    if (error) throw new GoogleError(this.#api.refusal(HTTP_STATUS_OF[error.code] ?? 400, error.message));
  }

  #request(
    method: GoogleRequest['method'],
    { project, location }: Place,
    path: string,
    body?: unknown,
    version: Patch['version'] = 'v1alpha',
  ): GoogleRequest {
    const origin = this.#endpoint ?? originOf(location);
    const url = `${origin}/${version}/projects/${encodeURIComponent(project)}/locations/${location}${path}`;
    return { method, url, quotaProject: project, body, isShared: /\/engines|^\/collections\?/.test(path) };
  }
}
