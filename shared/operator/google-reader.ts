import type { Observation } from '../decide/observation.ts';
import { ownedBy, wantedId } from '../decide/ownership.ts';
import { attempt } from '../google/failure.ts';
import type { Intent } from '../records/intent.ts';
import type { Memory } from '../records/memory.ts';
import { displayNameOf } from '../spec/defaults.ts';
import type { Lookout } from './lookout.ts';

interface Holder {
  readonly seen: Observation;
  update: (parts: Partial<Observation>) => void;
}

/** Fills in Google's side of an observation. A read that fails becomes its `readTrouble`. */
export class GoogleReader {
  /** It costs a call of its own, so otherwise it is read only while it is in doubt. */
  withDisplayName: boolean;
  readonly #lookout: Lookout;
  readonly #holder: Holder;

  constructor(lookout: Lookout, holder: Holder, withDisplayName: boolean) {
    this.#lookout = lookout;
    this.#holder = holder;
    this.withDisplayName = withDisplayName;
  }

  async readMissing(intent: Intent, memory: Memory): Promise<void> {
    const { project, location, app } = intent.spec;
    const { seen } = this.#holder;
    const wanted = wantedId(intent);
    const places = [
      ...(wanted === undefined ? [] : [{ collectionId: wanted, apps: [app] }]),
      ...memory.owned,
    ];
    const connectorIds = new Set(places.map(({ collectionId }) => collectionId));
    const appIds = new Set(places.flatMap(({ apps }) => apps));
    const readConnector = (collectionId: string): Promise<void> =>
      this.#read(
        this.#lookout.services.gemini.getConnector({ project, location, collectionId }),
        (found) => ({
          connectors: new Map(this.#holder.seen.connectors).set(collectionId, found),
        }),
      );
    const readApp = (id: string): Promise<void> =>
      this.#read(this.#lookout.app({ project, location, app: id }), (found) => ({
        apps: new Map(this.#holder.seen.apps).set(id, found),
      }));
    await Promise.all([
      ...[...connectorIds].filter((id) => !seen.connectors.has(id)).map(readConnector),
      ...[...appIds].filter((id) => !seen.apps.has(id)).map(readApp),
      this.readDisplayName(intent, memory),
    ]);
  }

  async readDisplayName(intent: Intent, memory: Memory): Promise<void> {
    const { displayName, readTrouble } = this.#holder.seen;
    if (displayName !== undefined || readTrouble) return;
    const owned = ownedBy(memory, wantedId(intent));
    if (!owned?.confirmed || owned.request) return;
    const isInDoubt =
      memory.tracks.displayName?.held === false || memory.setbacks.some(({ of }) => of === 'read');
    if (!this.withDisplayName && !isInDoubt) return;
    const ref = { ...intent.spec, collectionId: owned.collectionId };
    const expected = displayNameOf(intent);
    await this.#read(this.#lookout.displayNames.read(ref, expected), (name) => ({ displayName: name }));
  }

  async #read<T>(reading: Promise<T>, take: (value: T) => Partial<Observation>): Promise<void> {
    const { value, failure } = await attempt(reading);
    if (!failure) this.#holder.update(take(value));
    else if (!this.#holder.seen.readTrouble)
      this.#holder.update({ readTrouble: { failure, at: this.#lookout.services.clock.now() } });
  }
}
