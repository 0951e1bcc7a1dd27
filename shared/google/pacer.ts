import pLimit from 'p-limit';
import { type Clock, MINUTE, SECOND } from '../runtime/clock.ts';

const FIRST_WINDOW = 40;
const WIDEST_WINDOW = 256;
const SLOWEST_RATE = 0.5;
const LONGEST_QUEUE_MS = 20 * SECOND;

/**
 * Paces the calls to one project. Google publishes no rate, so it starts with a small window that opens with
 * each answer. After a 429 it spaces calls just under the rate that Google was taking, and creeps back up.
 */
export class Pacer {
  readonly #clock: Clock;
  readonly #window = pLimit(FIRST_WINDOW);
  #takenAt: number[] = [];
  #perSecond = Infinity;
  #nextStartAt = 0;
  #slowedAt = -Infinity;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Undefined if the turn would come so late that the caller's lease might not cover it. */
  run<T>(call: () => Promise<T>, skipsWindow: boolean = false): Promise<T | undefined> {
    const giveUpAt = this.#clock.now() + LONGEST_QUEUE_MS;
    const inTurn = async (): Promise<T | undefined> => {
      const now = this.#clock.now();
      if (now - this.#slowedAt > 5 * MINUTE) this.#perSecond = Infinity;
      const startAt = Math.max(now, this.#nextStartAt);
      if (startAt > giveUpAt) return undefined;
      this.#nextStartAt = startAt + SECOND / this.#perSecond;
      if (startAt > now) await this.#clock.sleep(startAt - now);
      return call();
    };
    return skipsWindow ? inTurn() : this.#window(inTurn);
  }

  noteTaken(): void {
    const now = this.#clock.now();
    this.#takenAt = [...this.#takenAt.filter((time) => time > now - SECOND).slice(-WIDEST_WINDOW), now];
    if (this.#perSecond !== Infinity) this.#perSecond += 0.02;
    else if (this.#window.concurrency < WIDEST_WINDOW) this.#window.concurrency += 4;
  }

  noteRefused(retryAfterMs: number): void {
    const now = this.#clock.now();
    this.#nextStartAt = Math.max(this.#nextStartAt, now + retryAfterMs);
    // The calls that were already on their way say nothing new.
    if (now - this.#slowedAt < SECOND) return;
    const taken = this.#takenAt.filter((time) => time > now - SECOND).length;
    const known = this.#perSecond === Infinity ? Math.max(taken, 8) : this.#perSecond;
    this.#perSecond = Math.max(SLOWEST_RATE, known * 0.85);
    this.#window.concurrency = FIRST_WINDOW;
    this.#slowedAt = now;
  }
}
