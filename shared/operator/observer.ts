import { NOTHING_SEEN, type Observation, type Probe } from '../decide/observation.ts';
import { learnOwnership, ownedBy, tokenGrantOf, wantedId } from '../decide/ownership.ts';
import { isJustForgotten, isProbed } from '../decide/requests.ts';
import { servedBy } from '../decide/served.ts';
import { attempt } from '../google/failure.ts';
import type { Intent } from '../records/intent.ts';
import type { Memory } from '../records/memory.ts';
import type { StoreRecord } from '../records/stores.ts';
import { probeRouteOf } from '../spec/defaults.ts';
import { GoogleReader } from './google-reader.ts';
import type { Lookout } from './lookout.ts';
import { Recollection } from './recollection.ts';

/** One pass's view of the world. It fetches what is missing, and keeps the rest until told that it is stale. */
export class Observer {
  seen: Observation = NOTHING_SEEN;
  /** Kept apart from the observation, which is never allowed a secret. */
  clientSecret = '';
  readonly #lookout: Lookout;
  readonly #withToken: boolean;
  readonly #google: GoogleReader;
  #recollection: Recollection;

  constructor(lookout: Lookout, options: { withDisplayName: boolean; withToken: boolean }) {
    this.#lookout = lookout;
    this.#google = new GoogleReader(lookout, this, options.withDisplayName);
    this.#withToken = options.withToken;
    this.#recollection = new Recollection(lookout);
  }

  /** Give a part as undefined, or a map without an entry, to have it fetched again. */
  update(parts: Partial<Observation>): void {
    this.seen = { ...this.seen, ...parts };
  }

  startOver(): void {
    this.seen = NOTHING_SEEN;
    this.#google.withDisplayName = true;
    this.#recollection = new Recollection(this.#lookout);
  }

  async observe({ intent, status }: StoreRecord): Promise<Observation> {
    if (isJustForgotten(intent)) return this.seen;
    const { clock, redactor } = this.#lookout.services;
    // A store that we are creating has the name that we give it.
    if (ownedBy(status.memory, wantedId(intent))?.request) this.#google.withDisplayName = false;
    this.update({ readTrouble: undefined });
    // The first round goes by what we remember. The second fetches what Google's answer shows to be missing.
    await Promise.all([
      this.#google.readMissing(intent, status.memory),
      this.#resolveSecret(intent),
      this.#askServer(intent, status.memory),
    ]);
    const memory = learnOwnership(intent, status.memory, this.seen, clock.now());
    const isNewlyFound = ownedBy(status.memory, wantedId(intent)) === undefined;
    await Promise.all([
      isNewlyFound && this.#google.readDisplayName(intent, memory),
      this.#askServer(intent, memory),
      this.#askNewUrl(intent, memory),
    ]);
    this.update(await this.#recollection.recall(intent, status.memory, memory, this.seen));
    // Only now is the secret known, which Google's errors may echo.
    const cleaned = [...this.seen.connectors].map(
      ([id, found]) => [id, found && { ...found, stateDetail: redactor.clean(found.stateDetail) }] as const,
    );
    this.update({ connectors: new Map(cleaned) });
    return this.seen;
  }

  /** Probes the served URL, unless there is a probe of it already. */
  async probe(intent: Intent, memory: Memory): Promise<Probe | undefined> {
    const { url, key } = servedBy(intent, memory);
    if (!isProbed(intent, memory.health, this.#lookout.services.clock.now())) return undefined;
    if (this.seen.probe?.key === key) return this.seen.probe;
    // While a new URL waits, the old one keeps the token that it already had, so that its tools stay in sight.
    const { spec } = intent;
    const hadToken = ownedBy(memory, wantedId(intent))?.tokenGrant === tokenGrantOf(url, spec);
    const asApplied = hadToken ? { ...intent, spec: { ...spec, server: { ...spec.server, url } } } : intent;
    this.update({ probe: { key, ...(await this.#lookout.probe(asApplied, url, this.#withToken)) } });
    return this.seen.probe;
  }

  async #askServer(intent: Intent, memory: Memory): Promise<void> {
    const isActive =
      this.seen.connectors.get(wantedId(intent) ?? '')?.state === 'active' &&
      ownedBy(memory, wantedId(intent));
    if (probeRouteOf(intent.spec) !== 'gemini' || isActive) await this.probe(intent, memory);
  }

  async #askNewUrl(intent: Intent, memory: Memory): Promise<void> {
    const { url } = intent.spec.server;
    const isMoving = !intent.pruned && servedBy(intent, memory).url !== url;
    if (!isMoving || this.seen.candidate || probeRouteOf(intent.spec) !== 'direct') return;
    this.update({ candidate: (await this.#lookout.probe(intent, url, this.#withToken)).result });
  }

  async #resolveSecret({ spec: { auth }, pruned, uid }: Intent): Promise<void> {
    const { secrets, clock } = this.#lookout.services;
    if (pruned || auth.type !== 'oauth' || typeof auth.clientSecret !== 'object') return;
    if (this.seen.secretVersion || this.seen.secretTrouble) return;
    const { value, failure } = await attempt(secrets.resolve(auth.clientSecret, uid));
    this.clientSecret = value?.value ?? '';
    this.update(failure ? { secretTrouble: { failure, at: clock.now() } } : { secretVersion: value.version });
  }
}
