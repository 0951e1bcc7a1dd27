import { servedBy } from '../decide/served.ts';
import { originKeyOf, readRoster, readStores, type StoreRecord } from '../records/stores.ts';
import { SECOND } from '../runtime/clock.ts';
import { chunksOf, groupBy } from '../runtime/group.ts';
import { singleFlight } from '../runtime/single-flight.ts';
import { probeRouteOf } from '../spec/defaults.ts';
import type { Instance } from './instance.ts';
import type { Lookout } from './lookout.ts';

const CONTROLS = 3;
const CANDIDATES = { atOnce: 12, most: 240 };
const CANARY_TIMEOUT_MS = 10 * SECOND;

const urlOf = ({ intent, status }: StoreRecord): string => servedBy(intent, status.memory).url;

/** Probed directly, and well before the present trouble began. */
function wasWell({ intent, status }: StoreRecord): boolean {
  const { health } = status.memory;
  const isWell =
    health.verdict === 'Healthy' ||
    health.verdict === 'Reachable' ||
    health.blindAt !== undefined ||
    health.failing !== undefined;
  return isWell && health.reached && !intent.pruned && probeRouteOf(intent.spec) === 'direct';
}

const isFailing = ({ status }: StoreRecord): number => Number(status.memory.health.failing !== undefined);

/** Tells a dead server from a fault in our own network, by asking others. */
export class Controls {
  readonly #instance: Instance;
  readonly #lookout: Lookout;
  readonly #verdicts = singleFlight<boolean>();
  readonly #answers = singleFlight<boolean>();

  constructor(instance: Instance, lookout: Lookout) {
    this.#instance = instance;
    this.#lookout = lookout;
  }

  /** False when there is nobody else to ask. */
  allFail(url: string): Promise<boolean> {
    const origin = originKeyOf(url);
    return this.#verdicts(origin, async () => {
      const { canaryUrl } = this.#lookout.services;
      const asked = (await this.#choose(origin)).map((store) =>
        this.#answers(urlOf(store), () => this.#probe(store)),
      );
      const answers = await Promise.all(
        canaryUrl ? [...asked, this.#answers('canary', () => this.#canary(canaryUrl))] : asked,
      );
      return answers.length > 0 && !answers.includes(true);
    });
  }

  async #choose(suspect: string): Promise<StoreRecord[]> {
    const { state, clock } = this.#instance;
    const others = (await readRoster(state)).filter(({ origin }) => origin !== suspect);
    // One store of each origin before a second of any, in an order that differs each time.
    const names = [...groupBy(others, ({ origin }) => origin).values()]
      .flatMap((members) => members.map(({ name }, index) => ({ name, place: index + clock.random() })))
      .sort((a, b) => a.place - b.place)
      .map(({ name }) => name);
    const chosen = new Map<string, StoreRecord>();
    for (const chunk of chunksOf(names.slice(0, CANDIDATES.most), CANDIDATES.atOnce)) {
      const well = (await readStores(state, chunk)).stores.filter(wasWell);
      for (const store of well) chosen.set(originKeyOf(urlOf(store)), store);
      chosen.delete(suspect);
      if (chosen.size >= CONTROLS) break;
    }
    return [...chosen.values()].sort((a, b) => isFailing(a) - isFailing(b)).slice(0, CONTROLS);
  }

  async #probe(store: StoreRecord): Promise<boolean> {
    const { result } = await this.#lookout.probe(store.intent, urlOf(store), false);
    return result.kind !== 'failed' && result.kind !== 'inconclusive';
  }

  async #canary(url: string): Promise<boolean> {
    try {
      const response = await this.#lookout.services.network.fetch(url, {
        timeoutMs: CANARY_TIMEOUT_MS,
        redirect: 'manual',
      });
      response.discard();
      return response.status < 500;
    } catch {
      return false;
    }
  }
}
