import type { InProcessBus } from '../bus/in-process.ts';
import { hasCaughtUp } from '../decide/phase.ts';
import { outbox } from '../records/outbox.ts';
import { readRoster, readStores, type StoredStore } from '../records/stores.ts';
import { SECOND } from '../runtime/clock.ts';
import { messageOf } from '../runtime/errors.ts';
import type { Instance } from './instance.ts';
import { reconcileMessage } from './messages.ts';
import { reviseNetworkIncident } from './network-incident.ts';
import { Postman } from './postman.ts';
import { Reconciler } from './reconciler.ts';
import type { Services } from './services.ts';
import { tick } from './sweep.ts';

const WATCH_EVERY_MS = 5 * SECOND;

/** A tick reads every record, so a larger fleet ticks less often. */
const tickMsFor = (stores: number): number => Math.max(250, 2.5 * stores);

/** The whole operator in one process: its own scheduler, and an in-process queue for Pub/Sub. */
export class Runner {
  readonly #instance: Instance & { bus: InProcessBus };
  readonly #reconciler: Reconciler;
  readonly #postman: Postman;

  constructor(
    instance: Instance & { bus: InProcessBus },
    services: Services,
    onStatus?: (record: StoredStore) => void,
  ) {
    this.#instance = instance;
    this.#reconciler = new Reconciler(instance, services, { watchEveryMs: WATCH_EVERY_MS, onStatus });
    this.#postman = new Postman(instance, services);
    instance.bus.subscribe('mcpop-reconcile', async (message) => {
      await this.#reconciler.reconcile(reconcileMessage.parse(message));
    });
    instance.bus.subscribe('mcpop-alert', () => this.#postman.deliver());
  }

  /** Until `stopping` aborts. It starts with a full look, since it cannot know what changed while it was down. */
  async runUntilStopped(): Promise<void> {
    const { clock, stopping, log } = this.#instance;
    const report = (error: unknown): void =>
      log({ severity: 'ERROR', event: 'tickFailed', message: messageOf(error) });
    const first = this.#reconciler.reconcile({ stores: await this.#names() }, true).catch(report);
    for (let from = clock.now(); !stopping?.aborted;) {
      const to = clock.now();
      const counts = await tick(this.#instance, { from: Math.min(from, to), to }).catch(report);
      if (counts) from = to;
      await clock.sleep(counts ? tickMsFor(counts.stores) : 5 * SECOND, stopping);
    }
    await first;
    await this.#finish();
  }

  /** Looks at every store afresh, and goes on until each has settled and the alerts have had their tries. */
  async runOnce(): Promise<void> {
    const { state, clock, stopping } = this.#instance;
    let stores = await this.#names();
    let errors = await this.#reconciler.reconcile({ stores }, true);
    for (let from = clock.now(); errors.length === 0 && !stopping?.aborted;) {
      const unsettled = (await readStores(state, stores)).stores.filter((store) => !hasCaughtUp(store));
      stores = unsettled.map(({ intent }) => intent.name);
      if (stores.length === 0) break;
      await clock.sleep(tickMsFor(stores.length), stopping);
      const window = { from, to: clock.now() };
      errors = await this.#reconciler.reconcile({ stores, window });
      from = window.to;
    }
    await reviseNetworkIncident(this.#instance);
    await this.#finish();
    if (errors.length > 0) throw errors[0];
  }

  async #finish(): Promise<void> {
    await Promise.all([this.#instance.bus.close(), this.#postman.deliver(true)]);
    // A pass that was still running may have raised one more.
    if ((await this.#instance.state.list(outbox.collection, { limit: 1 })).length > 0)
      await this.#postman.deliver(true);
  }

  async #names(): Promise<string[]> {
    return (await readRoster(this.#instance.state)).map(({ name }) => name);
  }
}
