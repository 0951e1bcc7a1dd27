import { companionsOf, type ListChange, listsFor, newCompanionsIn } from '../decide/app-list.ts';
import type { GeminiClient } from '../gemini/client.ts';
import type { App, AppRef } from '../gemini/resources.ts';
import { attempt, type Failure, GoogleError } from '../google/failure.ts';
import { chunksOf } from '../runtime/group.ts';
import { AppLease } from './app-lease.ts';
import type { Instance } from './instance.ts';

const GATHER = { pauseMs: 20, pauses: 5 };

export interface Written {
  /** As read back. */
  app: App;
  uncertainUntil: number;
}

interface Waiter extends ListChange {
  settle: (outcome: Written | Error) => void;
}

type Outcomes = [Waiter, Written | GoogleError][];

/**
 * An app's list has no etag, so two writers lose each other's entries. One holder at a time writes every
 * change that is waiting in its process, and reads the list back.
 */
export class AppWriter {
  readonly #instance: Instance;
  readonly #gemini: GeminiClient;
  readonly #queues = new Map<string, Waiter[]>();

  constructor(instance: Instance, gemini: GeminiClient) {
    this.#instance = instance;
    this.#gemini = gemini;
  }

  /** `appName` has the project's number, so it is the same however a spec names the project. */
  change(ref: AppRef, appName: string, { kind, dataStoreId }: ListChange): Promise<Written> {
    return new Promise((resolve, reject) => {
      const settle: Waiter['settle'] = (outcome) =>
        outcome instanceof Error ? reject(outcome) : resolve(outcome);
      const waiter = { kind, dataStoreId, settle };
      const queue = this.#queues.get(appName);
      if (queue) queue.push(waiter);
      else void this.#drain(ref, appName, [waiter]);
    });
  }

  async #drain(ref: AppRef, appName: string, queue: Waiter[]): Promise<void> {
    this.#queues.set(appName, queue);
    while (queue.length > 0) {
      await this.#gather(queue);
      let batch: Waiter[] | undefined;
      try {
        const outcomes = await AppLease.hold(this.#instance, appName, async (lease) => {
          const app = await this.#read(ref);
          // Taken last, so that all who came during the wait and the read share the patch.
          batch = queue.splice(0);
          return this.#writeBatch(ref, lease, app, batch);
        });
        for (const [waiter, outcome] of outcomes) waiter.settle(outcome);
      } catch (error) {
        for (const waiter of batch ?? queue.splice(0))
          waiter.settle(error instanceof Error ? error : new Error(String(error)));
      }
    }
    this.#queues.delete(appName);
  }

  /** A change that just misses a patch waits for three more calls, so the patch waits while changes keep coming. */
  async #gather(queue: readonly Waiter[]): Promise<void> {
    for (let pauses = 0, counted = 0; queue.length > counted && pauses < GATHER.pauses; pauses++) {
      counted = queue.length;
      await this.#instance.clock.sleep(GATHER.pauseMs);
    }
  }

  /** A patch that failed may have been made, and then an earlier one that got no answer may still undo it. */
  async #writeBatch(ref: AppRef, lease: AppLease, app: App, batch: Waiter[]): Promise<Outcomes> {
    const { value, failure } = await attempt(this.#write(ref, lease, app, batch));
    const outcomes: Outcomes = failure ? batch.map((waiter) => [waiter, new GoogleError(failure)]) : value;
    if (this.#instance.clock.now() >= lease.uncertainUntil) return outcomes;
    return outcomes.map(([waiter, outcome]) =>
      outcome instanceof GoogleError && outcome.failure.class === 'transient'
        ? [waiter, new GoogleError({ ...outcome.failure, unanswered: true })]
        : [waiter, outcome],
    );
  }

  async #write(ref: AppRef, lease: AppLease, app: App, batch: Waiter[]): Promise<Outcomes> {
    const lists = listsFor(app, batch);
    if (lists.length === 0)
      return batch.map((waiter) => [waiter, { app, uncertainUntil: lease.uncertainUntil }]);
    const failure = await this.#offer(ref, lease, app, lists);
    if (failure?.unanswered) lease.noteUnanswered();
    if (!failure) {
      const readBack = await this.#read(ref);
      const attached = batch.filter(({ kind }) => kind === 'attach');
      if (attached.some(({ dataStoreId }) => readBack.dataStoreIds.includes(dataStoreId)))
        lease.noteAttached();
      return batch.map((waiter) => [waiter, { app: readBack, uncertainUntil: lease.uncertainUntil }]);
    }
    if (failure.class !== 'terminal' || batch.length === 1) {
      const isRefusedAttach = failure.class === 'terminal' && batch[0]?.kind === 'attach';
      return batch.map((waiter) => [
        waiter,
        new GoogleError(isRefusedAttach ? { ...failure, class: 'blocked', code: 'AttachRefused' } : failure),
      ]);
    }
    // One entry that Google refuses must not keep the others out.
    const outcomes: Outcomes = [];
    for (const half of chunksOf(batch, Math.ceil(batch.length / 2)))
      outcomes.push(...(await this.#write(ref, lease, await this.#read(ref), half)));
    return outcomes;
  }

  async #offer(ref: AppRef, lease: AppLease, app: App, lists: string[][]): Promise<Failure | undefined> {
    const send = async (list: string[]): Promise<void> => {
      await Promise.all(newCompanionsIn(list, app).map((id) => this.#gemini.ensureEmptyDataStore(ref, id)));
      await lease.beforePatch();
      await this.#gemini.setAppStores(ref, list);
    };
    let failure: Failure | undefined;
    for (const list of lists) {
      ({ failure } = await attempt(send(list)));
      // Google makes a companion in the background, and may not know it yet.
      const isEarly =
        failure?.class === 'terminal' && companionsOf(app.id).some((id) => failure?.message.includes(id));
      if (failure && isEarly) return { ...failure, class: 'notYet', code: 'Initializing' };
      if (failure?.class !== 'terminal') break;
    }
    return failure;
  }

  async #read(ref: AppRef): Promise<App> {
    const app = await this.#gemini.getApp(ref);
    if (!app)
      throw new GoogleError({
        class: 'transient',
        code: 'GoogleUnavailable',
        message: `The app ${ref.app} has gone`,
      });
    return app;
  }
}
