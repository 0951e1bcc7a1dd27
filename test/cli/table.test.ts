import { table } from '../../cli/table.ts';

test('columns line up past colours and wide characters', () => {
  const [, ...rows] = table(
    ['NAME', 'X'],
    [
      ['注文注文', 'a'],
      ['\u001b[32mready\u001b[39m', 'b'],
    ],
  ).split('\n');
  expect(rows).toEqual(['注文注文  a', '\u001b[32mready\u001b[39m     b']);
});
