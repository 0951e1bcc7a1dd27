import { enabledPatch, type Patch, type Wanted } from '../gemini/bodies.ts';
import type { Connector, ConnectorRef } from '../gemini/resources.ts';
import { attempt, GoogleError } from '../google/failure.ts';
import { MINUTE } from '../runtime/clock.ts';
import type { Bench } from './bench.ts';
import { ACTIVATION_MS, SETTLE_MS } from './patience.ts';
import type { Operation } from './raw-calls.ts';
import { NotTested } from './results.ts';

/** For so long after a create, Google may say that there is no such store. */
const NOT_FOUND_MS = 2 * MINUTE;

type PatchOutcome = 'taken' | 'ignored' | 'refused';

/** A store that exists only for the experiments. */
export class Scratch {
  readonly ref: ConnectorRef;
  readonly #bench: Bench;

  constructor(bench: Bench, collectionId: string) {
    this.#bench = bench;
    this.ref = { ...bench.target, collectionId };
  }

  async create(wanted: Wanted): Promise<Operation> {
    const { raw, made, say, patience, redactor } = this.#bench;
    const id = this.ref.collectionId;
    patience.throwIfStopping();
    say(`Creating ${id}`);
    made.connectors.add(id);
    const { value, failure } = await attempt(raw.create(id, wanted));
    if (value && !value.error) return value;
    const mayYetLand = failure?.code === 'GoogleUnavailable';
    if (!mayYetLand && !(await attempt(this.find())).value) made.connectors.delete(id);
    if (failure) throw new GoogleError(failure);
    throw new NotTested(`The create failed: ${redactor.clean(value.error?.message ?? '')}`);
  }

  find(): Promise<Connector | null> {
    return this.#bench.patience.insist(() => this.#bench.gemini.getConnector(this.ref));
  }

  /** Null if it never shows. */
  async untilSettled(): Promise<Connector | null> {
    const { patience } = this.#bench;
    if (!(await patience.poll(() => this.find(), Boolean, NOT_FOUND_MS))) return null;
    return patience.poll(
      () => this.find(),
      (found) => found?.state !== 'activating',
      ACTIVATION_MS,
    );
  }

  async untilActive(): Promise<Connector> {
    const connector = await this.untilSettled();
    if (connector?.state === 'active') return connector;
    const state = this.#bench.redactor.clean(connector?.stateDetail ?? 'not found');
    throw new NotTested(`${this.ref.collectionId} did not become active: ${state}`);
  }

  async read(): Promise<Connector> {
    const connector = await this.find();
    if (!connector) throw new NotTested(`${this.ref.collectionId} has gone`);
    return connector;
  }

  shows(test: (connector: Connector) => boolean, withinMs: number = SETTLE_MS): Promise<boolean> {
    return this.#bench.patience.poll(async () => test(await this.read()), Boolean, withinMs);
  }

  /** Sends a patch and reads it back. */
  async patch(
    patchOf: (connector: Connector) => Patch,
    hasLanded: (connector: Connector) => boolean,
  ): Promise<PatchOutcome> {
    const { patience, gemini } = this.#bench;
    const patch = patchOf(await this.read());
    if (await patience.isRefused(() => gemini.patchConnector(this.ref, patch))) return 'refused';
    return (await this.shows(hasLanded)) ? 'taken' : 'ignored';
  }

  enable(actions: string[]): Promise<PatchOutcome> {
    return this.patch(
      (connector) => enabledPatch(connector, actions),
      ({ enabled }) => enabled.join() === actions.join(),
    );
  }
}
