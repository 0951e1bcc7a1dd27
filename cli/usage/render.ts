import colors from 'picocolors';
import { groupBy } from '../../shared/runtime/group.ts';
import { countOf, listOf } from '../../shared/runtime/text.ts';
import type { StoreUsage, Usage, Verdict } from '../../shared/usage/judge.ts';
import { plain } from '../output.ts';
import { table } from '../table.ts';

const WORDS: Record<Verdict, string> = {
  failing: 'mostly fails',
  unused: 'unused',
  used: 'used',
  tooNew: 'too new',
  ageUnknown: 'age unknown',
  noData: 'no data',
  off: 'off',
};

type Line = Usage & { store: string; action?: string };

function changeTable(lines: Line[]): string {
  const rows = lines
    .filter(({ change }) => change)
    .sort((a, b) => Number(b.verdict === 'failing') - Number(a.verdict === 'failing'))
    .map(({ store, action = '(all)', verdict, calls, failures, why, change = '' }) =>
      [store, action, `${calls}`, `${failures}`, WORDS[verdict] + (why ? `. ${why}` : ''), change].map(plain),
    );
  if (rows.length === 0) return 'No change to propose.';
  return table(['STORE', 'ACTION', 'CALLS', 'FAILED', 'FINDING', 'CHANGE IN THE SPEC'], rows);
}

/** What cannot be judged for the same reason shares a line. */
function doubts(lines: Line[]): string {
  const groups = groupBy(
    lines.filter(({ why, change }) => why && !change),
    ({ verdict, why }) => `${colors.bold(WORDS[verdict])}: ${why}`,
  );
  const nameOf = ({ store, action }: Line): string => (action === undefined ? store : `${store}/${action}`);
  return [...groups]
    .map(([reason, members]) => `${reason}.\n  ${listOf(members.map(nameOf), 20)}`)
    .join('\n');
}

export function usageText(stores: StoreUsage[], since: string): string {
  const lines = stores.flatMap((store): Line[] => [
    { ...store, store: store.name },
    ...store.actions.map((action) => ({ ...action, store: store.name, action: action.name })),
  ]);
  const counts = [...groupBy(stores, ({ verdict }) => WORDS[verdict])].map(
    ([word, members]) => `${members.length} ${word}`,
  );
  const tally = `${countOf(stores.length, 'store')} since ${since.slice(0, 16)}Z: ${counts.join(', ')}`;
  return [changeTable(lines), doubts(lines), tally].filter(Boolean).join('\n\n');
}
