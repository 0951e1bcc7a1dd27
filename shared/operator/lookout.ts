import DataLoader from 'dataloader';
import pLimit from 'p-limit';
import type { Probe } from '../decide/observation.ts';
import { probeThroughGemini } from '../gemini/probe.ts';
import type { App, AppRef } from '../gemini/resources.ts';
import { attempt } from '../google/failure.ts';
import type { ProbeResult } from '../mcp/probe-result.ts';
import { apps } from '../records/fleet.ts';
import type { Intent } from '../records/intent.ts';
import { getOrEmpty } from '../records/records.ts';
import { shortDigestOf } from '../runtime/digest.ts';
import { collectionIdOf, probeRouteOf } from '../spec/defaults.ts';
import { toMs } from '../spec/duration.ts';
import type { State } from '../state/state.ts';
import { DisplayNames } from './display-names.ts';
import { probeTargetFor } from './probe-target.ts';
import { PromptMemory } from './prompt-memory.ts';
import type { Services } from './services.ts';

/** Few enough that none times out waiting for the CPU. A slow one gives up its slot, so hanging servers hold up nobody. */
const PROBE_SLOTS = { count: 64, heldMs: 1000 };

const NOT_PROBED: ProbeResult = {
  kind: 'unmonitored',
  detail: 'The spec says `health.via: none`',
  remedy: 'To have it watched, set health.via to direct or gemini.',
};

/** The ways of looking at the world that the passes of one process share. */
export class Lookout {
  readonly services: Services;
  readonly prompts: PromptMemory;
  readonly displayNames: DisplayNames;
  readonly #state: State | undefined;
  readonly #probeSlots = pLimit(PROBE_SLOTS.count);
  readonly #apps: DataLoader<AppRef, App | null>;

  /** With `readOnly`, as for a plan, nothing is written, and there need be no state. */
  constructor(services: Services, state: State | undefined, readOnly: boolean) {
    this.services = services;
    this.#state = state;
    this.prompts = new PromptMemory(state, readOnly);
    this.displayNames = new DisplayNames(services.gemini);
    this.#apps = new DataLoader((refs) => this.#readApps(refs), { cache: false });
  }

  /** Stores that ask in the same instant share one call. None gets an answer from before it asked. */
  app(ref: AppRef): Promise<App | null> {
    return this.#apps.load(ref);
  }

  async attachWorked(app: App): Promise<boolean> {
    return (
      this.#state !== undefined &&
      (await getOrEmpty(this.#state, apps, shortDigestOf(app.name))).value.attachWorked
    );
  }

  async probe(intent: Intent, url: string, withToken: boolean): Promise<Omit<Probe, 'key'>> {
    const { clock } = this.services;
    const { at, probing } = await this.#probeSlots(async () => {
      const started = { at: clock.now(), probing: this.#probe(intent, url, withToken) };
      const ended = new AbortController();
      await Promise.race([started.probing, clock.sleep(PROBE_SLOTS.heldMs, ended.signal)]);
      ended.abort(null);
      return started;
    });
    return { at, result: await probing };
  }

  async #probe({ name, spec }: Intent, url: string, withToken: boolean): Promise<ProbeResult> {
    const route = probeRouteOf(spec);
    if (route === 'none') return NOT_PROBED;
    if (route === 'gemini')
      return probeThroughGemini(
        this.services,
        { ...spec, collectionId: collectionIdOf(name, spec) },
        toMs(spec.health.timeout),
      );
    const { value, failure } = await attempt(
      probeTargetFor(spec, withToken ? this.services.secrets : undefined, url),
    );
    return failure
      ? {
          kind: 'inconclusive',
          detail: failure.message,
          remedy: 'Let the operator read the secret in health.token.',
        }
      : this.services.prober(value);
  }

  #readApps(refs: readonly AppRef[]): Promise<(App | null | Error)[]> {
    const reads = new Map<string, Promise<App | null | Error>>();
    return Promise.all(
      refs.map((ref) => {
        const key = [ref.project, ref.location, ref.app].join('/');
        const read = reads.get(key) ?? this.services.gemini.getApp(ref).catch((error: Error) => error);
        reads.set(key, read);
        return read;
      }),
    );
  }
}
