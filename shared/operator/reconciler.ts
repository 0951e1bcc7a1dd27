import { type Look, lookDue } from '../decide/due.ts';
import { withoutBackoff } from '../decide/setbacks.ts';
import { Unreadable } from '../records/records.ts';
import { readStore, readStores, type StoredStore } from '../records/stores.ts';
import { messageOf } from '../runtime/errors.ts';
import { AppWriter } from './app-writer.ts';
import { Controls } from './controls.ts';
import type { Crew } from './execute.ts';
import { type Instance, isHeldByAnother, reportUnreadable } from './instance.ts';
import { Ledger, Superseded } from './ledger.ts';
import { Lookout } from './lookout.ts';
import type { ReconcileMessage } from './messages.ts';
import { OutageCap } from './outage-cap.ts';
import { type Pass, runPass } from './pass.ts';
import type { Services } from './services.ts';

const TRIES_WHEN_SUPERSEDED = 3;

export interface ReconcilerOptions {
  /** How often unfinished work reads Google. 0 is on every tick. */
  watchEveryMs: number;
  onStatus?: (record: StoredStore) => void;
}

interface Running {
  /** The latest intent that the pass has been told of. */
  serial: number;
  nudge: AbortController;
  done?: Promise<unknown>;
}

/** Runs a pass over each store of a message that is due, side by side, and at most one for a store. */
export class Reconciler {
  readonly #crew: Crew;
  readonly #options: ReconcilerOptions;
  readonly #running = new Map<string, Running>();

  constructor(instance: Instance, services: Services, options: ReconcilerOptions) {
    const lookout = new Lookout(services, instance.state, false);
    this.#options = options;
    this.#crew = {
      instance,
      lookout,
      appWriter: new AppWriter(instance, services.gemini),
      controls: new Controls(instance, lookout),
      outageCap: new OutageCap(instance.state),
    };
    instance.stopping?.addEventListener('abort', () => this.#running.forEach(({ nudge }) => nudge.abort()));
  }

  /** With `afresh`, every store gets a full look, whatever is due or backing off. Gives the errors of the passes that broke off. */
  async reconcile({ stores: names, window }: ReconcileMessage, afresh: boolean = false): Promise<unknown[]> {
    const { instance } = this.#crew;
    const { stores, unreadable } = await readStores(instance.state, [...new Set(names)]);
    reportUnreadable(instance, unreadable);
    const now = instance.clock.now();
    const errors = await Promise.all(
      stores.map(async (store) => {
        const look = afresh ? 'everything' : lookDue(store, window, this.#options.watchEveryMs, now);
        return look ? this.#start(store, look, afresh) : [];
      }),
    );
    return errors.flat();
  }

  async #start(store: StoredStore, look: Look, afresh: boolean): Promise<unknown[]> {
    const { name, serial } = store.intent;
    const other = this.#running.get(name);
    if (other) {
      if (serial <= other.serial) return [];
      other.serial = serial;
      other.nudge.abort();
      await other.done;
      return this.reconcile({ stores: [name] });
    }
    const running: Running = { serial, nudge: new AbortController() };
    this.#running.set(name, running);
    const done = this.#run(store, look, afresh, running)
      .then(
        () => [],
        (error: unknown) => this.#report(name, error),
      )
      .finally(() => this.#running.delete(name));
    running.done = done;
    return done;
  }

  async #run(first: StoredStore, look: Look, afresh: boolean, running: Running): Promise<void> {
    const { instance } = this.#crew;
    const pause: Pass['pause'] = async (ms) => {
      await instance.clock.sleep(ms, running.nudge.signal);
      if (!running.nudge.signal.aborted) return 'slept';
      running.nudge = new AbortController();
      return 'nudged';
    };
    let store: StoredStore | undefined = first;
    for (let tries = 0; store && tries < TRIES_WHEN_SUPERSEDED; tries++) {
      if (isHeldByAnother(instance, store.status.lease)) return;
      const ledger = new Ledger(instance, store, this.#options.onStatus);
      if (afresh) ledger.remember(withoutBackoff(ledger.record.status.memory, instance.clock.now()));
      try {
        return await runPass(this.#crew, { ledger, look: tries === 0 ? look : 'everything', pause });
      } catch (error) {
        if (!(error instanceof Superseded)) throw error;
      }
      store = await readStore(instance.state, first.intent.name);
    }
  }

  #report(store: string, error: unknown): unknown[] {
    const { instance, lookout } = this.#crew;
    if (error instanceof Unreadable) reportUnreadable(instance, [error]);
    else
      instance.log({
        severity: 'ERROR',
        event: 'passFailed',
        store,
        message: `${store}: ${lookout.services.redactor.clean(messageOf(error))}`,
      });
    return [error];
  }
}
