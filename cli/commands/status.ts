import { Command } from 'commander';
import { noSuchStore } from '../../shared/apply/overrides.ts';
import { readBacklog } from '../../shared/operator/backlog.ts';
import { type StoreView, viewsOf } from '../../shared/operator/view.ts';
import { isStoreName } from '../../shared/records/intent.ts';
import { listStores, readStores } from '../../shared/records/stores.ts';
import { SECOND, systemClock } from '../../shared/runtime/clock.ts';
import { readSettings } from '../../shared/runtime/settings.ts';
import type { State } from '../../shared/state/state.ts';
import { withBackend } from '../backend.ts';
import { onInterrupt } from '../interrupt.ts';
import { examples, jsonText, print, printJson } from '../output.ts';
import { startProgress } from '../progress.ts';
import { fleetText, storeText } from '../status-text.ts';

async function look(state: State, name: string | undefined): Promise<StoreView[]> {
  const listing = await (name === undefined
    ? listStores(state)
    : readStores(state, [name].filter(isStoreName)));
  return viewsOf(listing, Date.now());
}

/** With --json it prints one line for each change of the fleet. */
async function watch(state: State, name: string | undefined, json: boolean | undefined): Promise<void> {
  const readerGone = new AbortController();
  process.stdout.once('error', () => readerGone.abort());
  const stopping = AbortSignal.any([onInterrupt(), readerGone.signal]);
  const progress = json ? undefined : await startProgress(process.stdout);
  let last: StoreView[] | undefined;
  while (!stopping.aborted) {
    const stores = await look(state, name);
    if (json && JSON.stringify(stores) !== JSON.stringify(last)) print(jsonText({ stores }));
    const names = new Set(stores.map((view) => view.name));
    for (const view of last ?? []) if (!names.has(view.name)) progress?.gone(view.name);
    for (const view of stores) progress?.update(view);
    last = stores;
    // Each look reads every record, and Firestore bills each read.
    await systemClock.sleep(SECOND + 10 * stores.length, stopping);
  }
  progress?.end();
}

function status(name: string | undefined, flags: { watch?: boolean; json?: boolean }): Promise<void> {
  return withBackend(readSettings(process.env), async ({ state }) => {
    const [stores, backlog] = await Promise.all([look(state, name), readBacklog(state)]);
    const [first] = stores;
    if (name !== undefined && !first) throw noSuchStore(name);
    if (flags.watch) return watch(state, name, flags.json);
    if (flags.json) return printJson({ stores, undelivered: backlog.routes });
    return print(name !== undefined && first ? storeText(first) : fleetText(stores, backlog));
  });
}

export const command = new Command('status')
  .description('Show each store, and what to do about any that is not Ready')
  .argument('[name]', 'one store, in detail')
  .option('--watch', 'keep showing changes')
  .option('--json', 'print JSON')
  .addHelpText('after', examples('mcpop status', 'mcpop status orders --json', 'mcpop status --watch'))
  .action(status);
