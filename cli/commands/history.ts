import { Command } from 'commander';
import { type HistoryEntry, type HistoryFilter, readHistory } from '../../shared/records/history.ts';
import { isoTime } from '../../shared/runtime/clock.ts';
import { readSettings } from '../../shared/runtime/settings.ts';
import { countOf } from '../../shared/runtime/text.ts';
import { idSchema } from '../../shared/spec/common.ts';
import { parsedBy, timeArgument } from '../arguments.ts';
import { withBackend } from '../backend.ts';
import { describeEntry } from '../history-text.ts';
import { examples, note, plain, print, printJson } from '../output.ts';
import { table } from '../table.ts';

function historyText(entries: readonly HistoryEntry[]): string {
  if (entries.length === 0) return 'No history matches.';
  const rows = entries.map((entry) => {
    const { at, store, actor, commit = '', step } = entry;
    return [`${isoTime(at).slice(0, 19)}Z`, store, actor, commit.slice(0, 8), step, describeEntry(entry)].map(
      plain,
    );
  });
  return table(['TIME', 'STORE', 'ACTOR', 'COMMIT', 'STEP', 'WHAT'], rows);
}

function history(store: string | undefined, flags: HistoryFilter & { json?: boolean }): Promise<void> {
  return withBackend(readSettings(process.env), async ({ state }) => {
    const { entries, unreadable } = await readHistory(state, { ...flags, store });
    if (unreadable > 0) note(`${countOf(unreadable, 'record')} of history could not be read.`);
    if (flags.json) printJson({ entries: entries.map((entry) => ({ ...entry, at: isoTime(entry.at) })) });
    else print(historyText(entries));
  });
}

export const command = new Command('history')
  .description('Show who changed what, when and why, oldest first')
  .argument('[name]', 'one store, which may since have been removed', parsedBy(idSchema))
  .option('--action <name>', 'only what concerns this action')
  .option('--since <time>', 'from this date, time or duration ago', timeArgument)
  .option('--until <time>', 'up to, and not including, this one', timeArgument)
  .option('--json', 'print JSON')
  .addHelpText(
    'after',
    examples('mcpop history orders --since 24h', 'mcpop history orders --action refund --until 2027-03-04'),
  )
  .action(history);
