import type { StoreChange } from '../apply/changes.ts';
import { beforeStep } from '../decide/before-step.ts';
import { decide, type Decision } from '../decide/decide.ts';
import type { Observation } from '../decide/observation.ts';
import { afterStep } from '../decide/outcome.ts';
import { servedBy } from '../decide/served.ts';
import { contentOf, keyOf, type Step, writesToGoogle } from '../decide/step.ts';
import { attempt, type Failure } from '../google/failure.ts';
import type { ProbeResult } from '../mcp/probe-result.ts';
import type { Lookout } from '../operator/lookout.ts';
import { Observer } from '../operator/observer.ts';
import { mayUseToken, probeTargetFor } from '../operator/probe-target.ts';
import { newStatus } from '../records/status.ts';
import type { StoreRecord } from '../records/stores.ts';
import { sameJson } from '../runtime/digest.ts';
import { UserError } from '../runtime/errors.ts';
import { sentence } from '../runtime/text.ts';
import { probeRouteOf } from '../spec/defaults.ts';
import type { StoreSpec } from '../spec/store.ts';
import { effectOf, whenFinished } from './effects.ts';

/** A large fleet can queue past a rate limit's patience. Each round fetches only what is still missing. */
const ROUNDS_UNDER_RATE_LIMIT = 10;

const NOT_YET_THERE: ProbeResult = {
  kind: 'unmonitored',
  detail: 'Gemini cannot list the tools before it has the server',
  remedy: '',
};

interface Moment {
  seen: Observation;
  decision: Decision;
}

/** What the operator would do about one store, from now until it has nothing left to do. */
export interface Forecast extends StoreChange {
  start: Moment;
  steps: Step[];
  end: Moment;
  /** What had to be taken on trust, as sentences. */
  assumptions: string[];
}

export const unreadable = (what: string, { message }: Failure): UserError =>
  new UserError(`Cannot read ${what} from Google. ${sentence(message)}`);

export const clientSecretOf = (
  spec: StoreSpec | undefined,
): Extract<StoreSpec['auth'], { type: 'oauth' }>['clientSecret'] =>
  spec?.auth.type === 'oauth' ? spec.auth.clientSecret : undefined;

async function whyNoToken(
  { services }: Lookout,
  { intent, before }: StoreChange,
): Promise<string | undefined> {
  const { spec, pruned } = intent;
  if (pruned || !spec.health.token || probeRouteOf(spec) !== 'direct') return undefined;
  if (!mayUseToken(spec, before?.intent.spec)) return 'it goes only where an applied spec already sends it';
  const { failure } = await attempt(probeTargetFor(spec, services.secrets));
  return failure && `it cannot be read here (${failure.message})`;
}

async function look(observer: Observer, record: StoreRecord): Promise<Observation> {
  for (let round = 1; ; round++) {
    const seen = await observer.observe(record);
    const failure = seen.readTrouble?.failure;
    if (!failure) return seen;
    if (failure.code !== 'RateLimited' || round === ROUNDS_UNDER_RATE_LIMIT)
      throw unreadable(record.intent.name, failure);
  }
}

/** A pull request's identity cannot read secrets, and the operator's can. */
function assumeSecret(observer: Observer, { intent, before }: StoreChange): string[] {
  const trouble = observer.seen.secretTrouble;
  if (!trouble) return [];
  const isSameRef = sameJson(clientSecretOf(intent.spec), clientSecretOf(before?.intent.spec));
  const applied = isSameRef ? before?.status.memory.credentials?.version : undefined;
  observer.update({ secretTrouble: undefined, secretVersion: applied ?? 'unread' });
  const assumed = applied ? 'its value is unchanged' : 'the operator can read it';
  return [
    `The client secret cannot be read here, so this assumes that ${assumed} (${trouble.failure.message}).`,
  ];
}

/** The operator's own loop, with each step's effect imagined and not run. `known` saves reading it again. */
export async function forecast(
  lookout: Lookout,
  change: StoreChange,
  known: Partial<Observation> = {},
): Promise<Forecast> {
  const { intent, before } = change;
  const noToken = await whyNoToken(lookout, change);
  const observer = new Observer(lookout, {
    withDisplayName: true,
    withToken: !noToken && mayUseToken(intent.spec, before?.intent.spec),
  });
  let record = { intent, status: before?.status ?? newStatus() };
  observer.update(known);
  await look(observer, record);
  observer.update({ connectors: whenFinished(observer.seen, record.status.memory) });
  const assumptions = [
    ...assumeSecret(observer, change),
    ...(noToken ? [`health.token was not sent: ${noToken}. The operator may see other tools.`] : []),
  ];

  const steps: Step[] = [];
  for (let start: Moment | undefined; ;) {
    const seen = await look(observer, record);
    const now = lookout.services.clock.now();
    const decision = decide(record, seen, now);
    start ??= { seen, decision };
    // A step that only waits out a backoff counts too.
    const step = [decision.next, ...decision.steps].find((next) => next && writesToGoogle(next));
    if (!step || steps.some((done) => keyOf(done) === keyOf(step) && contentOf(done) === contentOf(step)))
      return { ...change, start, steps, end: { seen, decision }, assumptions };

    steps.push(step);
    const run = { intent, seen, step, now };
    const memory = afterStep(beforeStep(decision.status.memory, run), run, { kind: 'done' });
    record = { intent, status: { ...decision.status, memory } };
    observer.update(effectOf(step, intent, seen, decision.selection.actions));
    const movesServer = step.kind === 'create' || (step.kind === 'configure' && step.part === 'url');
    if (movesServer && probeRouteOf(intent.spec) === 'gemini') {
      const { key } = servedBy(intent, { ...memory, owned: [] });
      observer.update({ probe: { key, at: now, result: NOT_YET_THERE } });
    }
  }
}
