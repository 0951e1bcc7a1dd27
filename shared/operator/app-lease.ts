import { LATE_WRITE_MS } from '../decide/after-failure.ts';
import { GoogleError } from '../google/failure.ts';
import { type AppRecord, apps } from '../records/fleet.ts';
import { getOrEmpty, put } from '../records/records.ts';
import { MINUTE, SECOND } from '../runtime/clock.ts';
import { shortDigestOf } from '../runtime/digest.ts';
import { type Instance, isHeldByAnother, newLease } from './instance.ts';

const LONGEST_WAIT_MS = 20 * SECOND;

const busy = (): GoogleError =>
  new GoogleError({
    class: 'notYet',
    code: 'AppBusy',
    message: "Another instance is writing the app's list",
  });

/** Each patch in the last minute doubles the pause before the next, so stores that trickle in share patches. */
const nextPatchAt = (patchedAt: readonly number[], now: number): number => {
  const recent = patchedAt.filter((time) => time > now - MINUTE);
  return (recent.at(-1) ?? 0) + Math.min(25 * 2 ** recent.length, 8 * SECOND);
};

/** The right to write one app's list. */
export class AppLease {
  readonly #instance: Instance;
  readonly #id: string;
  #record: AppRecord;
  #read: { version: string } | undefined;

  private constructor(
    instance: Instance,
    id: string,
    { value, read }: { value: AppRecord; read?: { version: string } },
  ) {
    this.#instance = instance;
    this.#id = id;
    this.#record = value;
    this.#read = read;
  }

  static async hold<T>(
    instance: Instance,
    appName: string,
    work: (lease: AppLease) => Promise<T>,
  ): Promise<T> {
    const { state, clock } = instance;
    const id = shortDigestOf(appName);
    for (const giveUpAt = clock.now() + LONGEST_WAIT_MS; clock.now() < giveUpAt;) {
      const lease = new AppLease(instance, id, await getOrEmpty(state, apps, id));
      const pauseMs = nextPatchAt(lease.#record.patchedAt, clock.now()) - clock.now();
      if (pauseMs <= 0 && !isHeldByAnother(instance, lease.#record.lease) && (await lease.#claim())) {
        try {
          return await work(lease);
        } finally {
          await lease.#save({ lease: undefined });
        }
      }
      await clock.sleep(pauseMs > 0 ? Math.min(pauseMs, 8 * SECOND) : 50 + 150 * clock.random());
    }
    throw busy();
  }

  /** Fails if the lease was lost or ran out, since the list that was read may then be out of date. */
  async beforePatch(): Promise<void> {
    const patchedAt = [...this.#record.patchedAt, this.#instance.clock.now()].slice(-10);
    const heldUntil = this.#record.lease?.until ?? 0;
    const isRenewed = await this.#save({ lease: newLease(this.#instance), patchedAt });
    if (!isRenewed || this.#instance.clock.now() >= heldUntil) throw busy();
  }

  noteAttached(): void {
    this.#record = { ...this.#record, attachWorked: true };
  }

  noteUnanswered(): void {
    this.#record = { ...this.#record, uncertainUntil: this.#instance.clock.now() + LATE_WRITE_MS };
  }

  get uncertainUntil(): number {
    return this.#record.uncertainUntil;
  }

  #claim(): Promise<boolean> {
    if (this.#record.lease) this.noteUnanswered();
    return this.#save({ lease: newLease(this.#instance) });
  }

  async #save(change: Partial<AppRecord>): Promise<boolean> {
    const record = { ...this.#record, ...change };
    const result = await this.#instance.state.commit([put(apps, this.#id, record, this.#read)]);
    if (!result.committed) return false;
    this.#record = record;
    this.#read = { version: result.versions[0] ?? '' };
    return true;
  }
}
