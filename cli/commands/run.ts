import { randomUUID } from 'node:crypto';
import { Command } from 'commander';
import { InProcessBus } from '../../shared/bus/in-process.ts';
import { readBacklog } from '../../shared/operator/backlog.ts';
import { Runner } from '../../shared/operator/runner.ts';
import { openServices } from '../../shared/operator/services.ts';
import { viewOf, viewsOf } from '../../shared/operator/view.ts';
import { listStores } from '../../shared/records/stores.ts';
import { messageOf, UserError } from '../../shared/runtime/errors.ts';
import type { Log } from '../../shared/runtime/log.ts';
import { readSettings, type Settings } from '../../shared/runtime/settings.ts';
import { loadSpecs, type Specs } from '../../shared/spec/load.ts';
import type { State } from '../../shared/state/state.ts';
import { type ApplyFlags, summaryOf, withApplyFlags } from '../apply-flags.ts';
import { durationArgument } from '../arguments.ts';
import { type Backend, withBackend } from '../backend.ts';
import { onInterrupt } from '../interrupt.ts';
import { printOutcome } from '../outcome.ts';
import { examples, jsonText, note, plain, warn } from '../output.ts';
import { type Progress, startProgress } from '../progress.ts';
import { recordSpecs } from '../record-specs.ts';
import { PATHS_HELP } from '../specs.ts';

interface RunFlags extends ApplyFlags {
  once?: boolean;
  timeout?: number;
}

/** With --json, every line is structured, as in the functions. Standard output is kept for the result. */
const logTo =
  (progress: Progress | undefined): Log =>
  (entry) => {
    if (!progress) return note(jsonText(entry));
    if (entry.event === 'history' && entry.step === 'removed') progress.gone(String(entry.store));
    if (entry.event === 'alert') progress.say(plain(`Alert ${String(entry.status)}: ${entry.message}`));
    else if (entry.severity === 'ERROR' || entry.step === 'removed' || entry.event === 'stopping')
      progress.say(plain(entry.message));
  };

async function operate(state: State, settings: Settings, flags: RunFlags): Promise<void> {
  const progress = flags.json ? undefined : await startProgress();
  const log = logTo(progress);
  const message = 'Stopping at the next safe point. Interrupt again to stop now.';
  const interrupt = onInterrupt();
  interrupt.addEventListener('abort', () => log({ severity: 'INFO', event: 'stopping', message }));
  const stopping =
    flags.timeout === undefined
      ? interrupt
      : AbortSignal.any([interrupt, AbortSignal.timeout(Math.min(flags.timeout, 2 ** 31 - 1))]);
  const services = openServices(settings, process.env);
  const bus = new InProcessBus((error) =>
    log({ severity: 'ERROR', event: 'handlerFailed', message: messageOf(error) }),
  );
  const instance = {
    id: randomUUID(),
    isAlone: !settings.MCPOP_OPERATOR_PROJECT,
    state,
    bus,
    clock: services.clock,
    log,
    stopping,
  };
  const runner = new Runner(instance, services, (record) => progress?.update(viewOf(record, Date.now())));
  try {
    if (!flags.once) for (const view of viewsOf(await listStores(state), Date.now())) progress?.update(view);
    await (flags.once ? runner.runOnce() : runner.runUntilStopped());
  } finally {
    services.close();
    progress?.end();
  }
  if (flags.once)
    printOutcome(viewsOf(await listStores(state), Date.now()), await readBacklog(state), flags.json);
}

async function holdState(settings: Settings): Promise<{ release(): void } | undefined> {
  if (settings.MCPOP_OPERATOR_PROJECT) return undefined;
  const lock = (await import('../../shared/state/runner-lock.ts')).takeRunnerLock(settings.MCPOP_STATE_DIR);
  if (lock) return lock;
  throw new UserError(
    `Another \`mcpop run\` holds ${settings.MCPOP_STATE_DIR}. Use \`mcpop apply\` to hand it specs.`,
  );
}

/** `apply` refuses the spec of a store whose record is unreadable. Here that would leave every other store unwatched. */
async function withoutUnreadable(state: State, specs: Specs, { json }: RunFlags): Promise<Specs> {
  const faults = new Map((await listStores(state)).unreadable.map(({ id, message }) => [id, message]));
  const stores = specs.stores.filter(({ metadata }) => !faults.has(metadata.name));
  if (stores.length === 0) return specs;
  for (const { name } of specs.stores
    .map(({ metadata }) => metadata)
    .filter((store) => faults.has(store.name)))
    warn('specNotApplied', `The spec of ${name} was not applied. ${faults.get(name)}`, json);
  return { ...specs, stores };
}

async function run(paths: string[], flags: RunFlags): Promise<void> {
  const settings = readSettings(process.env);
  if (paths.length === 0 && flags.prune) throw new UserError('--prune needs the specs to keep.');
  const specs = paths.length > 0 ? await loadSpecs(paths) : undefined;
  const work = async ({ state }: Backend): Promise<void> => {
    const lock = await holdState(settings);
    try {
      const changes =
        specs &&
        (await recordSpecs(state, await withoutUnreadable(state, specs, flags), { paths, flags, settings }));
      if (changes && !flags.json) note(summaryOf(changes));
      await operate(state, settings, flags);
    } finally {
      lock?.release();
    }
  };
  // With no specs and no state, one pass would succeed at nothing.
  await withBackend(settings, work, specs !== undefined || !flags.once);
}

export const command = withApplyFlags(new Command('run'))
  .description('Apply the specs, then be the operator in this process')
  .argument('[path...]', PATHS_HELP)
  .option(
    '--once',
    'look at every store afresh, and end when all have settled; exit 2 unless each is as wanted',
  )
  .option('--timeout <duration>', 'stop after this long', durationArgument)
  .addHelpText('after', examples('mcpop run specs/ --once', 'mcpop run specs/ --prune'))
  .action(run);
