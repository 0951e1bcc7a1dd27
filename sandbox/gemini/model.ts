import { checkHost, checkPermission } from './access.ts';
import { CloudConsole } from './console.ts';
import { ApiError, type Reply } from './errors.ts';
import type { Usage } from './records.ts';
import { appAt, findStore, type Ref } from './refs.ts';
import { ROUTES, findRoute, type Action } from './routes.ts';
import type { Switches, Timing } from './switches.ts';
import { truthOf, type StoreTruth } from './truth.ts';
import { World, type Limits, type ModelOptions, type OrgPolicy } from './world.ts';

export type { Reply } from './errors.ts';
export type { ToolDefinition } from './records.ts';
export { SWITCH_VALUES, type Switches, type Timing } from './switches.ts';
export type { StoreTruth } from './truth.ts';

export interface ModelRequest {
  method: string;
  /** A path with its query, or an absolute URL. */
  url: string;
  headers?: Record<string, string | string[] | undefined>;
  body?: unknown;
}

export interface LoggedCall {
  at: number;
  method: string;
  path: string;
  /** Undefined, like `permission`, when no route matched. */
  action: Action | undefined;
  permission: string | undefined;
  /** The collection, app or other resource that the path names. */
  id: string | undefined;
  updateMask: string | undefined;
  body: unknown;
  /** 0 until it is answered. */
  status: number;
}

/** Discovery Engine, Secret Manager and Cloud Monitoring in memory, with no I/O, timers or randomness. */
export class GeminiModel extends CloudConsole {
  readonly switches: Switches = this.world.switches;
  readonly timing: Timing = this.world.timing;
  readonly limits: Limits = this.world.limits;
  readonly orgPolicy: OrgPolicy = this.world.orgPolicy;
  /** IAM permissions that the caller lacks, by full name. */
  readonly deniedPermissions = new Set<string>();
  readonly calls: LoggedCall[] = [];
  /** The calls that asked for a change, refused ones included. */
  readonly writes: LoggedCall[] = [];

  constructor(options: ModelOptions) {
    super(new World(options));
  }

  /** A later create of this collection id is accepted, then ends in INITIALIZATION_FAILED. */
  failInitialization(collectionId: string, message: string): void {
    this.world.doomed.set(collectionId, message);
  }

  /** What Cloud Monitoring reports for the project. */
  setUsage(projectId: string, usage: Usage[]): void {
    this.world.project(projectId).usage = [...usage];
  }

  store(ref: Ref): StoreTruth | undefined {
    const store = findStore(this.world, ref);
    return store && truthOf(store);
  }

  stores(): StoreTruth[] {
    this.world.catchUp();
    return this.world.places().flatMap((place) => [...place.stores.values()].map(truthOf));
  }

  /** An app's `dataStoreIds`. */
  appList(ref: Ref): string[] {
    return [...appAt(this.world, ref).app.dataStoreIds];
  }

  clearCalls(): void {
    this.calls.length = 0;
    this.writes.length = 0;
  }

  async handle({ method, url: target, headers = {}, body }: ModelRequest): Promise<Reply> {
    const { world } = this;
    world.catchUp();
    const url = new URL(target, 'http://sandbox.invalid');
    const { pathname: path, searchParams: query } = url;
    const { action, parts = {} } = findRoute(method, path) ?? {};
    const route = action && ROUTES[action];
    const updateMask = query.get('updateMask') ?? undefined;
    const { id, project = '', location = '', version = '' } = parts;
    const logged: LoggedCall = {
      at: world.now(),
      method,
      path,
      action,
      permission: route?.permission,
      id,
      updateMask,
      body,
      status: 0,
    };
    this.calls.push(logged);
    if (method !== 'GET' && action !== 'invoke') this.writes.push(logged);

    let reply: Reply;
    try {
      if (!route) throw new ApiError(404, `Method not found: ${method} ${path}`);
      checkHost(url, location);
      checkPermission(this.deniedPermissions, route.permission, path, headers);
      const call = { world, project: world.project(project), location, id: id ?? '', version, query, body };
      reply = { status: 200, body: await route.serve(call) };
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      reply = error.reply;
    }
    logged.status = reply.status;
    return reply;
  }
}
