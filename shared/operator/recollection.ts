import type { Observation } from '../decide/observation.ts';
import { ownedBy } from '../decide/ownership.ts';
import { promptedKeyOf, seenPrompting } from '../decide/selection.ts';
import { situationOf } from '../decide/situation.ts';
import { gitSelects } from '../decide/tool-list.ts';
import type { Intent } from '../records/intent.ts';
import type { Memory } from '../records/memory.ts';
import { sameJson } from '../runtime/digest.ts';
import type { Lookout } from './lookout.ts';

/** The part of an observation that comes from our own records of the server and the app. */
export class Recollection {
  readonly #lookout: Lookout;
  #lastSighting: { url: string; names: string[] } | undefined;

  constructor(lookout: Lookout) {
    this.#lookout = lookout;
  }

  /** Records what `seen` shows of the tools, and gives what it lacks. `before` is the memory without it. */
  async recall(
    intent: Intent,
    before: Memory,
    memory: Memory,
    seen: Observation,
  ): Promise<Partial<Observation>> {
    if (intent.pruned) return {};
    const situation = situationOf(intent, memory, seen, this.#lookout.services.clock.now());
    const { url } = situation.served;
    const names = [...seenPrompting(situation, memory), ...(await this.#promptedBeforeMove(before, url))];
    const recalled: Partial<Observation> = {};
    if (!sameJson({ url, names }, this.#lastSighting)) {
      const isSelected = (name: string): boolean => gitSelects(intent.spec, name);
      recalled.prompted = await this.#lookout.prompts.add({ url, names, isSelected });
      this.#lastSighting = { url, names };
    }
    if (memory.health.latch && situation.app && seen.attachWorked === undefined)
      recalled.attachWorked = await this.#lookout.attachWorked(situation.app);
    return recalled;
  }

  /** A store's actions bring their past to a new URL, or a release that comes with one would go unreviewed. */
  async #promptedBeforeMove(memory: Memory, url: string): Promise<string[]> {
    const former = ownedBy(memory, memory.subject);
    if (!former?.confirmed || former.url === url) return [];
    const prompted = await this.#lookout.prompts.add({ url: former.url, names: [], isSelected: () => false });
    return [...memory.selected, ...memory.hinted].filter((name) => prompted.has(promptedKeyOf(name)));
  }
}
