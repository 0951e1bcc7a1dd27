import { routes } from '../records/intent.ts';
import { couriers, deliveries, outbox } from '../records/outbox.ts';
import { getOrEmpty, getRecord, listRecords, Unreadable } from '../records/records.ts';
import { SECOND } from '../runtime/clock.ts';
import { shortDigestOf } from '../runtime/digest.ts';
import { QUICK_TRIES } from './backlog.ts';
import { dispatchAlerts, LOG_ROUTE } from './dispatch.ts';
import { BUDGET_MS, type Instance, isHeldByAnother, reportUnreadable } from './instance.ts';
import { RouteSender } from './route-sender.ts';
import type { Services } from './services.ts';

const GATHER_MS = 2 * SECOND;
/** A retry that is further off is left to a later sweep. */
const SHORT_WAIT_MS = 5 * SECOND;

/** Delivers alerts at least once, with no route waiting for another. */
export class Postman {
  readonly #instance: Instance;
  readonly #services: Services;
  readonly #hurry = new AbortController();
  /** The round that is running, or is queued behind it, on each route. */
  readonly #rounds = new Map<string, { done: Promise<void>; hasStarted: boolean }>();

  constructor(instance: Instance, services: Services) {
    this.#instance = instance;
    this.#services = services;
  }

  /** With `atOnce`, it waits neither for more alerts nor for a route's backoff. */
  async deliver(atOnce: boolean = false): Promise<void> {
    if (atOnce) this.#hurry.abort();
    else await this.#gather();
    const names = await dispatchAlerts(this.#instance);
    const rounds = await Promise.allSettled(names.map((name) => this.#queueRound(name, atOnce)));
    for (const round of rounds) {
      if (round.status === 'fulfilled') continue;
      if (round.reason instanceof Unreadable) reportUnreadable(this.#instance, [round.reason]);
      else throw round.reason;
    }
  }

  /** Lets the oldest alert age a moment, so that those which arise together travel together. */
  async #gather(): Promise<void> {
    const { state, clock } = this.#instance;
    const [oldest] = (await listRecords(state, outbox, { limit: 1 })).records;
    const waitMs = oldest ? Math.min(GATHER_MS, oldest.value.at + GATHER_MS - clock.now()) : 0;
    if (waitMs > 0) await clock.sleep(waitMs, AbortSignal.any([this.#hurry.signal]));
  }

  #queueRound(name: string, atOnce: boolean): Promise<void> {
    const last = this.#rounds.get(name);
    if (last && !last.hasStarted && !atOnce) return last.done;
    const deadline = this.#instance.clock.now() + BUDGET_MS;
    const start = (): Promise<void> => {
      round.hasStarted = true;
      return this.#round(name, deadline, atOnce);
    };
    const round = { done: (last?.done ?? Promise.resolve()).then(start, start), hasStarted: false };
    this.#rounds.set(name, round);
    return round.done;
  }

  /** Looks again after letting go, since a wake-up that came while it held the lease was turned away. */
  async #round(name: string, deadline: number, atOnce: boolean): Promise<void> {
    const { state, clock, stopping } = this.#instance;
    for (let tries = 0; clock.now() < deadline && (atOnce || !stopping?.aborted); tries++) {
      // Read before the queue: if it is unchanged at the claim, nobody has sent from the queue since.
      const { value: courier, read } = await getOrEmpty(state, couriers, name);
      const { records, unreadable } = await listRecords(state, deliveries, { tag: name, limit: 50 });
      reportUnreadable(this.#instance, unreadable);
      if (records.length === 0 || isHeldByAnother(this.#instance, courier.lease)) return;

      const route = name === LOG_ROUTE ? undefined : (await getRecord(state, routes, name))?.value;
      const setback = courier.setback?.spec === shortDigestOf(route?.spec) ? courier.setback : undefined;
      const skipsBackoff = atOnce && tries === 0;
      if (setback && !skipsBackoff && clock.now() < setback.retryAt) {
        const waitMs = setback.retryAt - clock.now();
        if (waitMs > SHORT_WAIT_MS || setback.count >= QUICK_TRIES) return;
        await clock.sleep(waitMs, stopping);
      }
      const turn = { name, route, setback, courierRead: read, deadline };
      await new RouteSender(this.#instance, this.#services, turn).sendQueue(records);
    }
  }
}
