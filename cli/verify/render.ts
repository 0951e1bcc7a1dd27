import colors from 'picocolors';
import { sentence } from '../../shared/runtime/text.ts';
import type { Verification } from '../../shared/verify/verify.ts';
import { plain } from '../output.ts';
import { table } from '../table.ts';

export function verificationText({ results, deleted, left }: Verification): string {
  // A row for each sentence keeps the table narrow.
  const rows = results.flatMap(({ question, answer, meaning }) =>
    plain(meaning)
      .split(/(?<=\.) /)
      .map((part, index) =>
        index === 0 ? [question, answer ?? colors.yellow('not tested'), part] : ['', '', part],
      ),
  );
  const lines = [
    ...(deleted.length > 0
      ? [`Deleted: ${deleted.join(', ')}. Google may need some minutes to finish.`]
      : []),
    ...left.map(
      ({ what, why, remedy }) => `${colors.red('Left:')} ${plain(`${what}. ${sentence(why)} ${remedy}`)}`,
    ),
  ];
  if (lines.length === 0) return 'Nothing was created.';
  return `${table(['QUESTION', 'ANSWER', 'WHAT IT MEANS FOR YOU'], rows)}\n\n${lines.join('\n')}`;
}
