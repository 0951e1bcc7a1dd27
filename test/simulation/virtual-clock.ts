import { setImmediate } from 'node:timers';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';

const START = Date.parse('2027-03-01T00:00:00Z');

/** Time that passes only in `advance`, and chance that follows from a seed. */
export class VirtualClock {
  #now = START;
  /** Latest first. */
  #timers = [];
  #generator;

  constructor(seed = 1) {
    this.#generator = xoroshiro128plus(seed);
    this.#generator.jump();
  }

  now = () => this.#now;
  random = () => uniformFloat64(this.#generator);
  chance = (probability) => probability > 0 && this.random() < probability;
  between = (low, high) => Math.round(low + this.random() * (high - low));

  after(ms, run) {
    const at = this.#now + Math.max(0, Math.ceil(ms));
    this.#timers.splice(this.#timers.findLastIndex((timer) => timer.at > at) + 1, 0, { at, run });
  }

  sleep = (ms, signal) =>
    new Promise((resolve) => {
      if (signal?.aborted) return resolve();
      const wake = () => resolve(signal?.removeEventListener('abort', wake));
      signal?.addEventListener('abort', wake);
      this.after(ms, wake);
    });

  async advance(ms) {
    const end = this.#now + ms;
    for (;;) {
      // Everything that the last timer set off runs before time moves.
      await new Promise(setImmediate);
      const next = this.#timers.at(-1);
      if (!next || next.at > end) break;
      this.#now = next.at;
      while (this.#timers.at(-1)?.at === this.#now) this.#timers.pop().run();
    }
    this.#now = end;
  }
}
