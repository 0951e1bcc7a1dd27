import DataLoader from 'dataloader';
import pLimit from 'p-limit';
import { outages } from '../records/fleet.ts';
import type { Intent } from '../records/intent.ts';
import { commitFresh, getOrEmpty, put } from '../records/records.ts';
import { projectKeyOf, readRoster, readStores, type StoreRecord } from '../records/stores.ts';
import { groupBy } from '../runtime/group.ts';
import { without } from '../runtime/names.ts';
import type { State } from '../state/state.ts';

const capOf = (stores: number): number => Math.max(5, Math.floor(stores / 4));

function isOut({ status }: StoreRecord): boolean {
  const { latch, verdict } = status.memory.health;
  return latch !== undefined || verdict === 'Down';
}

/** Lets at most a quarter of a project's stores, or five, be off for their health at once. */
export class OutageCap {
  readonly #state: State;
  readonly #requests: DataLoader<Intent, boolean>;
  readonly #inTurn = pLimit(1);

  constructor(state: State) {
    this.#state = state;
    this.#requests = new DataLoader((asking) => this.#inTurn(() => this.#admitAll(asking)), { cache: false });
  }

  /** The store's status must already say that it is Down. */
  admit(intent: Intent): Promise<boolean> {
    return this.#requests.load(intent);
  }

  async #admitAll(asking: readonly Intent[]): Promise<boolean[]> {
    const roster = groupBy(await readRoster(this.#state), ({ project }) => project);
    const admitted = new Set<string>();
    for (const [project, group] of groupBy(asking, ({ spec }) => projectKeyOf(spec.project))) {
      const names = await this.#admit(
        project,
        capOf(roster.get(project)?.length ?? 0),
        group.map(({ name }) => name),
      );
      for (const name of names) admitted.add(name);
    }
    return asking.map(({ name }) => admitted.has(name));
  }

  #admit(project: string, cap: number, names: string[]): Promise<string[]> {
    return commitFresh(this.#state, async () => {
      const { value, read } = await getOrEmpty(this.#state, outages, project);
      const listed = without(value.stores, names);
      const others = listed.length + names.length > cap ? await this.#stillOut(listed) : listed;
      const admitted = names.slice(0, Math.max(0, cap - others.length));
      const isSame = admitted.length === 0 && others.length === value.stores.length;
      return {
        writes: isSame ? [] : [put(outages, project, { stores: [...others, ...admitted] }, read)],
        result: admitted,
      };
    });
  }

  /** Nobody gives a place back, which a crash could skip. Places are reclaimed when the list is full. */
  async #stillOut(names: string[]): Promise<string[]> {
    const { stores } = await readStores(this.#state, names);
    return stores.filter(isOut).map(({ intent }) => intent.name);
  }
}
