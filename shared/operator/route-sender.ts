import type { Alert } from '../alerts/alert.ts';
import type { RouteIntent } from '../records/intent.ts';
import { type Courier, couriers, deliveries, type Delivery } from '../records/outbox.ts';
import { listRecords, put, remove, type Stored } from '../records/records.ts';
import { MINUTE, SECOND } from '../runtime/clock.ts';
import { shortDigestOf } from '../runtime/digest.ts';
import type { Write } from '../state/state.ts';
import { QUICK_TRIES } from './backlog.ts';
import { LOG_ROUTE } from './dispatch.ts';
import { type Instance, newLease } from './instance.ts';
import { nextOvertaker } from './overtaking.ts';
import { logAlert, sendAlerts, type SendFailure } from './send.ts';
import type { Services } from './services.ts';

/** Slack and Google Chat each take about one message a second. */
const CHAT_PAUSE_MS = SECOND;

const backoffMs = (failures: number): number => Math.min(SECOND * 2 ** (failures - 1), 5 * MINUTE);

/** A route as it was read, and the time by which to stop sending to it. */
interface Turn {
  name: string;
  route: RouteIntent | undefined;
  setback: Courier['setback'];
  courierRead: { version: string } | undefined;
  deadline: number;
}

/** One try at one route's queue, under the route's lease. */
export class RouteSender {
  readonly #instance: Instance;
  readonly #services: Services;
  readonly #turn: Turn;

  constructor(instance: Instance, services: Services, turn: Turn) {
    this.#instance = instance;
    this.#services = services;
    this.#turn = { ...turn };
  }

  async sendQueue(queue: readonly Stored<Delivery>[]): Promise<void> {
    if (!(await this.#renewLease())) return;
    for (const delivery of queue) {
      const failure = await this.#send(delivery.value.alerts);
      if (failure) return this.#backOff(failure);
      this.#turn.setback = undefined;
      if (!(await this.#renewLease(remove(deliveries, delivery)))) return;
      if (!this.#hasTime()) break;
      if (delivery !== queue.at(-1)) await this.#pace();
    }
    await this.#save({});
  }

  async #backOff({ message, retryAfterMs }: SendFailure): Promise<void> {
    const { clock, log } = this.#instance;
    const { name, route, setback } = this.#turn;
    log({
      severity: 'ERROR',
      event: 'deliveryFailed',
      route: name,
      message: `Alert route ${name}: ${message}. It will be tried again.`,
    });
    const count = (setback?.count ?? 0) + 1;
    // No status tells a bad message from a bad route: a wrong key is a 400 too. Only another message can.
    const mayBeTheMessage = count >= QUICK_TRIES && !retryAfterMs;
    const askedMs = mayBeTheMessage ? (await this.#overtake())?.retryAfterMs : retryAfterMs;
    const retryAt = clock.now() + Math.max(askedMs ?? 0, backoffMs(count));
    await this.#save({ setback: { spec: shortDigestOf(route?.spec), count, retryAt, message } });
  }

  /** Sends what waits behind the first message, until one more fails. Gives that failure. */
  async #overtake(): Promise<SendFailure | undefined> {
    let queue = await this.#wholeQueue();
    for (let next = nextOvertaker(queue); next && this.#hasTime(); next = nextOvertaker(queue)) {
      const { delivery, free, held } = next;
      const rewrite = (change: Partial<Delivery>): Write =>
        put(deliveries, delivery.id, { ...delivery.value, ...change }, delivery);
      await this.#pace();
      const failure = await this.#send(free);
      if (failure) {
        await this.#renewLease(rewrite({ failedAt: this.#instance.clock.now() }));
        return failure;
      }
      const isWhole = held.length === 0;
      if (!(await this.#renewLease(isWhole ? remove(deliveries, delivery) : rewrite({ alerts: held }))))
        break;
      queue = isWhole ? queue.filter((other) => other !== delivery) : await this.#wholeQueue();
    }
    return undefined;
  }

  async #wholeQueue(): Promise<Stored<Delivery>[]> {
    return (await listRecords(this.#instance.state, deliveries, { tag: this.#turn.name })).records;
  }

  /** What was queued for a route that git has since removed is dropped. */
  async #send(alerts: Alert[]): Promise<SendFailure | undefined> {
    const { name, route } = this.#turn;
    if (name === LOG_ROUTE) for (const alert of alerts) logAlert(this.#instance.log, alert);
    return route && sendAlerts(this.#services, route.spec, alerts);
  }

  async #pace(): Promise<void> {
    const type = this.#turn.route?.spec.type;
    if (type === 'slack' || type === 'googleChat') await this.#instance.clock.sleep(CHAT_PAUSE_MS);
  }

  #hasTime(): boolean {
    return this.#instance.clock.now() < this.#turn.deadline;
  }

  #renewLease(...alongWith: Write[]): Promise<boolean> {
    return this.#save({ lease: newLease(this.#instance), setback: this.#turn.setback }, ...alongWith);
  }

  /** False if another instance has taken the route. */
  async #save(courier: Courier, ...alongWith: Write[]): Promise<boolean> {
    const { name, courierRead } = this.#turn;
    const result = await this.#instance.state.commit([
      put(couriers, name, courier, courierRead),
      ...alongWith,
    ]);
    if (result.committed) this.#turn.courierRead = { version: result.versions[0] ?? '' };
    return result.committed;
  }
}
