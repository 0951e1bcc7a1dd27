import { GeminiModel } from '../../sandbox/gemini/model.ts';
import { applySpecs } from '../../shared/apply/apply.ts';
import { isChange } from '../../shared/apply/changes.ts';
import { recordRequest } from '../../shared/apply/overrides.ts';
import { publishShards } from '../../shared/operator/messages.ts';
import { viewsOf } from '../../shared/operator/view.ts';
import { readHistory } from '../../shared/records/history.ts';
import { listStores, memberOf } from '../../shared/records/stores.ts';
import { routeSchema } from '../../shared/spec/route.ts';
import { storeSchema } from '../../shared/spec/store.ts';
import { MemoryState } from '../support/memory-state.ts';
import { VirtualClock } from './virtual-clock.ts';
import { InjectedFault, VirtualProcess } from './virtual-process.ts';
import { VirtualServer } from './virtual-server.ts';

export const PROJECT = 'acme';
export const APP = 'assistant';
export const FOREIGN = ['docs', 'wiki'];
export const urlOf = (host) => `https://${host}.example/mcp`;
export const secretRef = (name) => ({ secretManager: `projects/${PROJECT}/secrets/${name}/versions/latest` });

/** Each is the chance of that fault at each opportunity. */
export const NO_FAULTS = {
  jitter: 0,
  crash: 0,
  freeze: 0,
  stateError: 0,
  refusal: 0,
  timeout: 0,
  ignoredWrite: 0,
  message: 0,
};

/** The operator in its cloud shape, the sandbox's model, servers and alert receivers, on one virtual clock. */
export class VirtualFleet {
  state = new MemoryState();
  servers = new Map();
  faults = { ...NO_FAULTS };
  counts = { reads: 0, writes: 0 };
  logs = [];
  errors = [];
  /** By route: the bodies that it took, the status that it answers with, and which bodies get a 400. */
  receivers = new Map();
  routes = [];
  isOffline = false;
  /** Google may not fill in the catalogue's `readonly` flags. */
  hidesFlags = false;
  /** Gets to see all that crosses a port. */
  witness;
  #spawned = 0;

  constructor({ seed = 1, instances = 2, switches = {}, timing = {}, hasCanary = false } = {}) {
    this.clock = new VirtualClock(seed);
    this.hasCanary = hasCanary;
    this.model = new GeminiModel({
      now: this.clock.now,
      listTools: async (url) => this.servers.get(url).listForGoogle(),
      switches,
      timing,
    });
    this.model.addApp({ project: PROJECT, id: APP, dataStoreIds: FOREIGN });
    this.processes = Array.from({ length: instances }, () => this.#spawn());
    this.addRoute('hook');
    const schedule = () => {
      this.publish('mcpop-sweep', [{}]);
      this.clock.after(60_000, schedule);
    };
    this.clock.after(60_000, schedule);
  }

  get alerts() {
    return this.receivers.get('hook').bodies;
  }

  server(host) {
    const url = urlOf(host);
    if (!this.servers.has(url)) this.servers.set(url, new VirtualServer(this.clock, url));
    return this.servers.get(url);
  }

  /** A spec for a store with a server of its own name. */
  store(name, spec = {}, labels = {}) {
    const server = { url: this.server(name).url, ...spec.server };
    return {
      metadata: { name, labels },
      spec: { project: PROJECT, app: APP, actions: { enable: ['get_order', 'refund'] }, ...spec, server },
    };
  }

  rotateSecret(value) {
    this.latestSecret = value;
    this.model.addSecretVersion(PROJECT, 'client', value);
  }

  addRoute(name, spec = {}) {
    this.model.addSecretVersion(PROJECT, `url-${name}`, `https://alerts.example/${name}/hush-hush-path`);
    this.receivers.set(name, { bodies: [], status: 200, rejects: () => false, requests: 0 });
    const route = {
      apiVersion: 'mcpop/v1',
      kind: 'AlertRoute',
      metadata: { name },
      spec: { type: 'webhook', url: secretRef(`url-${name}`), ...spec },
    };
    this.routes.push({ ...routeSchema.parse(route), where: name });
  }

  async apply(documents, options = {}) {
    const stores = documents.map((store) => ({
      ...storeSchema.parse({ apiVersion: 'mcpop/v1', kind: 'McpStore', ...store }),
      where: store.metadata.name,
    }));
    const flags = {
      source: 'default',
      prune: true,
      allowRemovals: 1000,
      isCloud: true,
      actor: 'ci',
      now: this.clock.now(),
      ...options,
    };
    const changes = await applySpecs(this.state, { stores, routes: this.routes }, flags);
    await publishShards(
      this,
      changes.stores.filter(isChange).map(({ intent }) => memberOf(intent)),
    );
  }

  async request(name, request) {
    await publishShards(this, [
      memberOf(await recordRequest(this.state, name, request, { actor: 'oncall', now: this.clock.now() })),
    ]);
  }

  views = async () => viewsOf(await listStores(this.state), this.clock.now());
  view = async (name) => (await this.views()).find((view) => view.name === name);
  history = async (filter = {}) => (await readHistory(this.state, filter)).entries;
  seconds = (count) => this.clock.advance(count * 1000);
  minutes = (count) => this.clock.advance(count * 60_000);

  // What follows is the far side of a process's ports.

  publish(topic, messages) {
    const { clock, faults } = this;
    for (const message of messages) {
      const text = JSON.stringify(message);
      this.witness?.text(text, 'a message');
      const copies = clock.chance(faults.message) ? 0 : clock.chance(faults.message) ? 2 : 1;
      for (let copy = 0; copy < copies; copy++) {
        clock.after(clock.chance(faults.message) ? clock.between(0, 150_000) : 20, () => {
          const { handlers } = this.processes[Math.floor(clock.random() * this.processes.length)];
          handlers[topic](JSON.parse(text)).catch((error) => this.noteError(error));
        });
      }
    }
  }

  async commit(writes, process) {
    const result = await this.state.commit(writes);
    if (result.committed) {
      this.counts.writes += writes.filter(({ collection }) => collection !== 'sweeps').length;
      this.witness?.commit(writes, process);
    }
    return result;
  }

  async askGoogle(request, process, how) {
    const reply = this.model.handle({
      ...request,
      body: request.body && JSON.parse(JSON.stringify(request.body)),
    });
    const { status, body } = await (this.witness
      ? this.witness.landing(request, process, how, reply)
      : reply);
    return {
      status,
      text: JSON.stringify(
        body,
        this.hidesFlags ? (key, value) => (key === 'readonly' ? undefined : value) : undefined,
      ),
    };
  }

  receive(url, { body }) {
    const receiver = this.receivers.get(new URL(url).pathname.split('/')[1]);
    this.witness?.text(body, 'an alert');
    receiver.requests++;
    if (receiver.rejects(JSON.parse(body))) return 400;
    if (receiver.status === 200) receiver.bodies.push(JSON.parse(body));
    return receiver.status;
  }

  log(entry) {
    this.witness?.text(JSON.stringify(entry), 'the log');
    this.logs.push(entry);
  }

  replace(dead) {
    this.witness?.death(dead);
    this.processes = this.processes.map((process) => (process === dead ? this.#spawn() : process));
  }

  noteError(error) {
    if (!(error instanceof InjectedFault)) this.errors.push(error);
  }

  noteRequest = (request, isWrite, process) => this.witness?.request(request, isWrite, process) ?? (() => {});
  noteProbe = (target) => this.witness?.probe(target);
  noteDisturbance = (until) => this.witness?.disturbance(until);

  #spawn() {
    return new VirtualProcess(this, `process-${++this.#spawned}`);
  }
}
