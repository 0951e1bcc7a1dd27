import { GeminiClient } from '../../shared/gemini/client.ts';
import { GoogleApi } from '../../shared/google/api.ts';
import { Secrets } from '../../shared/google/secrets.ts';
import { Postman } from '../../shared/operator/postman.ts';
import { Reconciler } from '../../shared/operator/reconciler.ts';
import { sweep } from '../../shared/operator/sweep.ts';
import { Redactor } from '../../shared/runtime/redactor.ts';

const CANARY = 'https://canary.example/';
const CALL_TIMEOUT_MS = 30_000;
const NEVER = new Promise(() => {});

export class InjectedFault extends Error {}

/** One instance of the real operator, wired to the fleet's world through ports that can lose, delay and kill. */
const replyOf = (status) => ({ status, ok: status === 200, header: () => undefined, discard: () => {} });

export class VirtualProcess {
  isDead = false;
  /** The start of its latest freeze, and the end. */
  frozen = { from: -Infinity, until: -Infinity };
  #fleet;

  constructor(fleet, id) {
    this.#fleet = fleet;
    this.id = id;
    const clock = { now: fleet.clock.now, random: fleet.clock.random, sleep: this.#sleep };
    const redactor = new Redactor();
    const api = new GoogleApi((request) => this.#callGoogle(request), clock, redactor);
    const services = {
      clock,
      redactor,
      api,
      gemini: new GeminiClient(api),
      secrets: new Secrets(api, redactor, {}),
      network: { fetch: (url, request) => this.#fetch(url, request) },
      prober: (target) => this.#probe(target),
      canaryUrl: fleet.hasCanary ? CANARY : undefined,
    };
    const state = {
      read: (keys) => this.#useState(() => fleet.state.read(keys), keys.length),
      list: (collection, range) => this.#useState(() => fleet.state.list(collection, range)),
      commit: (writes) => this.#useState(() => this.#atWrite(() => fleet.commit(writes, this)), 0),
    };
    const bus = { publish: (topic, messages) => this.#travel().then(() => fleet.publish(topic, messages)) };
    const instance = { id, isAlone: false, state, bus, clock, log: (entry) => fleet.log(entry) };
    const reconciler = new Reconciler(instance, services, { watchEveryMs: 0 });
    const postman = new Postman(instance, services);
    this.handlers = {
      'mcpop-sweep': () => sweep(instance),
      'mcpop-reconcile': async (message) =>
        (await reconciler.reconcile(message)).forEach((error) => fleet.noteError(error)),
      'mcpop-alert': () => postman.deliver(),
    };
  }

  /** A dead process never wakes, and a frozen one wakes late. */
  #sleep = async (ms, signal) => {
    const { clock } = this.#fleet;
    await clock.sleep(ms, signal);
    while (clock.now() < this.frozen.until) await clock.sleep(this.frozen.until - clock.now());
    if (this.isDead) await NEVER;
  };

  #travel(ms = 10) {
    return this.#sleep(this.#fleet.faults.jitter ? this.#fleet.clock.between(1, 3 * ms) : ms);
  }

  #die() {
    this.isDead = true;
    this.#fleet.replace(this);
    return NEVER;
  }

  /** The process may die or freeze on either side of a write. A freeze outlasts a lease. */
  async #atWrite(write) {
    const { clock, faults } = this.#fleet;
    if (clock.chance(faults.crash)) await this.#die();
    const result = await write();
    if (clock.chance(faults.crash)) await this.#die();
    if (clock.chance(faults.freeze)) {
      this.frozen = { from: clock.now(), until: clock.now() + clock.between(91_000, 150_000) };
      this.#fleet.noteDisturbance(this.frozen.until);
      await this.#sleep(0);
    }
    return result;
  }

  async #useState(use, reads) {
    const { clock, faults, counts } = this.#fleet;
    await this.#travel();
    if (clock.chance(faults.stateError)) throw new InjectedFault('Firestore is unavailable');
    const result = await use();
    counts.reads += reads ?? Math.max(1, result.length);
    if (clock.chance(faults.stateError)) throw new InjectedFault('The reply from Firestore was lost');
    return result;
  }

  async #callGoogle(request) {
    const fleet = this.#fleet;
    const { clock, faults } = fleet;
    const isWrite = request.method !== 'GET' && !request.url.includes(':invokeConnectorMcp');
    // Real errors quote the request, secrets and all.
    const refusal = (status) => ({
      status,
      retryAfter: status === 429 ? '1' : undefined,
      text: JSON.stringify({ error: { message: `Try again: ${JSON.stringify(request.body)}` } }),
    });
    if (this.isDead) await NEVER;
    const answered = fleet.noteRequest(request, isWrite, this);
    try {
      await this.#travel(50);
      if (clock.chance(faults.refusal)) return refusal([429, 500, 503][clock.between(0, 2)]);
      if (clock.chance(faults.timeout)) {
        const landsInMs = clock.between(0, 120_000);
        if (isWrite && clock.chance(0.7)) {
          fleet.noteDisturbance(clock.now() + landsInMs);
          clock.after(landsInMs, () => fleet.askGoogle(request, this, 'late'));
        }
        await this.#sleep(CALL_TIMEOUT_MS);
        throw new InjectedFault('timed out');
      }
      // Credentials cannot be read back, so nobody could notice that a patch of them was ignored.
      const isCheckable =
        request.method === 'PATCH' && !request.body.actionConfig?.actionParams.client_secret;
      if (isCheckable && clock.chance(faults.ignoredWrite)) return { status: 200, text: '{}' };
      const ask = () => fleet.askGoogle(request, this);
      const reply = await (isWrite ? this.#atWrite(ask) : ask());
      await this.#travel(50);
      return clock.chance(faults.refusal / 4) ? refusal(500) : reply;
    } finally {
      answered();
    }
  }

  async #probe(target) {
    await this.#travel(20);
    this.#fleet.noteProbe(target);
    const server = this.#fleet.servers.get(target.url);
    if (!server || this.#fleet.isOffline) return { kind: 'failed', cause: 'dns', detail: 'no such host' };
    return server.probe(target, this.#sleep);
  }

  async #fetch(url, request) {
    const fleet = this.#fleet;
    await this.#travel(20);
    if (url === CANARY) {
      if (fleet.isOffline) throw new InjectedFault('no route');
      return replyOf(200);
    }
    const status = fleet.clock.chance(fleet.faults.refusal)
      ? 503
      : await this.#atWrite(() => fleet.receive(url, request));
    return replyOf(status);
  }
}
