import DataLoader from 'dataloader';
import type { GeminiClient } from '../gemini/client.ts';
import { type ConnectorRef, placeKeyOf } from '../gemini/resources.ts';
import { attempt } from '../google/failure.ts';
import { groupBy } from '../runtime/group.ts';

/** More than a shard holds, or each shard of a tick would list the whole project. */
const WORTH_A_LIST = 30;

/** When many stores of one place ask in the same instant, one list saves a call for each. */
export class DisplayNames {
  readonly #gemini: GeminiClient;
  readonly #listed = new DataLoader<ConnectorRef, string | undefined>((refs) => this.#listFor(refs), {
    cache: false,
  });

  constructor(gemini: GeminiClient) {
    this.#gemini = gemini;
  }

  /** A list may lag, or be refused, so only the name that is expected is taken from it. */
  async read(ref: ConnectorRef, expected: string): Promise<string | undefined> {
    if ((await this.#listed.load(ref)) === expected) return expected;
    return (await this.#gemini.getCollection(ref))?.displayName;
  }

  async #listFor(refs: readonly ConnectorRef[]): Promise<(string | undefined)[]> {
    const names = new Map<string, string>();
    const listings = [...groupBy(refs, placeKeyOf)].map(async ([place, [first, ...others]]) => {
      if (!first || 1 + others.length < WORTH_A_LIST) return;
      const { value: collections = [] } = await attempt(this.#gemini.listCollections(first));
      for (const { collectionId, displayName } of collections)
        names.set(`${place}/${collectionId}`, displayName);
    });
    await Promise.all(listings);
    return refs.map((ref) => names.get(`${placeKeyOf(ref)}/${ref.collectionId}`));
  }
}
