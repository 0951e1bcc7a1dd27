import { LATE_WRITE_MS } from '../decide/after-failure.ts';
import { beforeStep } from '../decide/before-step.ts';
import type { Decision } from '../decide/decide.ts';
import { changesBetween } from '../decide/events.ts';
import type { NewAlert } from '../decide/incidents.ts';
import { afterStep, type Outcome } from '../decide/outcome.ts';
import { attemptOf, setbackOf } from '../decide/setbacks.ts';
import { changeOf, type Run, writesToGoogle } from '../decide/step.ts';
import type { Failure } from '../google/failure.ts';
import { appendHistory, type Change, type HistoryEntry } from '../records/history.ts';
import { intents } from '../records/intent.ts';
import { enqueueAlert } from '../records/outbox.ts';
import { getRecord, put, remove } from '../records/records.ts';
import { type Status, statuses } from '../records/status.ts';
import type { StoredStore } from '../records/stores.ts';
import { HOUR } from '../runtime/clock.ts';
import { sameJson } from '../runtime/digest.ts';
import type { Write } from '../state/state.ts';
import { type Instance, newLease, wakeAlerts } from './instance.ts';

/** Someone else wrote the store's record first, so what this pass knows is out of date. */
export class Superseded extends Error {}

type Happening = Change & Pick<HistoryEntry, 'outcome' | 'error'>;

function resultOf(failure: Failure | undefined): Pick<Happening, 'outcome' | 'error'> {
  if (!failure) return { outcome: 'done' };
  return { outcome: failure.unanswered ? 'unknown' : 'failed', error: failure.message };
}

/** One pass's hold on a store's records. Status, history and alerts are always committed together. */
export class Ledger {
  /** Its memory may be ahead of what is committed. */
  record: StoredStore;
  readonly #instance: Instance;
  readonly #onCommit: ((record: StoredStore) => void) | undefined;
  #committed: Status;
  #unwritten: Happening[] = [];

  constructor(instance: Instance, record: StoredStore, onCommit?: (record: StoredStore) => void) {
    this.#instance = instance;
    this.#onCommit = onCommit;
    this.record = record;
    this.#committed = record.status;
    const { pending, memory } = record.status;
    if (!pending) return;
    this.#unwritten.push({
      ...pending,
      outcome: 'unknown',
      error: 'The operator stopped before it could record the answer',
    });
    this.remember({ ...memory, uncertainUntil: instance.clock.now() + LATE_WRITE_MS });
  }

  remember(memory: Status['memory']): void {
    this.record = { ...this.record, status: { ...this.record.status, memory } };
  }

  /** Whether a person has asked for something since this pass last looked. */
  async takeNewIntent(): Promise<boolean> {
    const latest = await getRecord(this.#instance.state, intents, this.record.intent.name);
    if (latest?.value.uid !== this.record.intent.uid) throw new Superseded();
    if (latest.version === this.record.intentRead.version) return false;
    this.record = { ...this.record, intent: latest.value, intentRead: latest };
    return true;
  }

  /** Claims the store, and saves what is about to be done. */
  async begin({ status }: Decision, run: Run): Promise<void> {
    const pending = writesToGoogle(run.step) ? changeOf(run.step) : undefined;
    await this.#write(
      { ...status, memory: beforeStep(status.memory, run), lease: newLease(this.#instance), pending },
      [],
    );
  }

  end(run: Run, outcome: Outcome): void {
    const { pending, memory } = this.record.status;
    const failure = outcome.kind === 'failed' ? outcome.failure : undefined;
    // A refusal is recorded once. A 5xx is recorded each time, since the write may have been made.
    const isRepeat =
      failure &&
      failure.code !== 'GoogleUnavailable' &&
      setbackOf(memory, attemptOf(run.step))?.code === failure.code;
    if (pending && !isRepeat) this.#unwritten.push({ ...pending, ...resultOf(failure) });
    this.remember(afterStep(memory, run, outcome));
  }

  /** Lets go of the store. Writes only if something changed, or the last-checked time is an hour old. */
  async rest({ status, alerts }: Decision): Promise<void> {
    const resting = { ...status, lease: undefined, pending: undefined };
    const isCurrent = this.#instance.clock.now() - status.checkedAt < HOUR;
    if (isCurrent && alerts.length === 0 && sameJson(resting, this.#committed)) return;
    await this.#write(resting, alerts);
  }

  /** Ends a removal, unless the store was added back meanwhile. */
  async close({ status, alerts }: Decision, farewell: string): Promise<void> {
    const { intentRead, statusRead } = this.record;
    const happenings = [
      ...this.#unwritten,
      ...changesBetween(this.#committed, status),
      { step: 'removed', reason: farewell, actions: [] },
    ];
    await this.#commit(
      () => [remove(intents, intentRead), ...(statusRead ? [remove(statuses, statusRead)] : [])],
      happenings,
      alerts,
    );
  }

  async #write(next: Status, alerts: NewAlert[]): Promise<void> {
    const { intent, statusRead } = this.record;
    let status = next;
    const statusWrite = (lastEventAt: number): Write[] => {
      status = { ...next, lastEventAt, checkedAt: this.#instance.clock.now() };
      return [put(statuses, intent.name, status, statusRead)];
    };
    const version = await this.#commit(
      statusWrite,
      [...this.#unwritten, ...changesBetween(this.#committed, next)],
      alerts,
    );
    this.record = { ...this.record, status, statusRead: { id: intent.name, version } };
    this.#committed = status;
    this.#onCommit?.(this.record);
  }

  /** Gives the new version of the first write. */
  async #commit(
    writesFor: (lastEventAt: number) => Write[],
    happenings: Happening[],
    alerts: NewAlert[],
  ): Promise<string> {
    const { state, clock, log } = this.#instance;
    const { name: store, uid, commit, generation } = this.record.intent;
    let at = this.#committed.lastEventAt;
    const nextTime = (): number => (at = Math.max(at + 1, Math.floor(clock.now())));
    const entries = happenings.map((happening): HistoryEntry => ({
      ...happening,
      at: nextTime(),
      store,
      actor: 'operator',
      commit,
      generation,
    }));
    const events = [
      ...entries.map((entry) => appendHistory(entry, uid)),
      ...alerts.map((alert) => enqueueAlert({ ...alert, at: nextTime() })),
    ];
    const result = await state.commit([...writesFor(at), ...events]);
    if (!result.committed) throw new Superseded();
    this.#unwritten = [];
    for (const { step, reason, outcome, error } of entries) {
      log({
        severity: error ? 'WARNING' : 'INFO',
        event: 'history',
        message: `${store}: ${step}: ${error ?? reason}`,
        store,
        step,
        outcome,
      });
    }
    if (alerts.length > 0) await wakeAlerts(this.#instance);
    return result.versions[0] ?? '';
  }
}
