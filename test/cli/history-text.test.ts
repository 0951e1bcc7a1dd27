import { describeEntry } from '../../cli/history-text.ts';

test.each([
  [
    { after: { app: 'chat', actions: { enable: ['a', 'b'], exclude: [] } } },
    'app chat; actions.enable +a, +b',
  ],
  [{ before: { app: 'chat' } }, 'app chat'],
  [
    { before: { enabled: true, tag: 'x' }, after: { enabled: false } },
    'enabled true -> false; tag x -> none',
  ],
  [{ before: { pins: {} }, after: { pins: { constructor: 'sha256:1' } } }, 'pins.constructor sha256:1'],
])('history says %j in words', (change, words) => {
  expect(describeEntry({ ...change, actions: [], reason: 'why' })).toBe(`${words}; why`);
});
