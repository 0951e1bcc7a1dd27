import { tool } from '../../sandbox/servers/index.ts';
import { APP, PROJECT } from '../support/world.ts';
import { check, withFleet } from './fleet.ts';
import { mcpop, medianOf, mib, printTable, s } from './measure.ts';

const ONCE = ['run', 'specs.yaml', '--once'];

export async function scale() {
  const rows = [['Stores', 'To Ready', 'Peak memory', 'Again, unchanged', 'Writes then']];
  for (const count of [200, 2000]) {
    await withFleet({ count, apps: count / 100 }, async (world) => {
      const first = await mcpop(world, ONCE, { withPeak: true });
      check(world.serving() === count, 'every store serving');
      world.model.clearCalls();
      rows.push([
        count,
        s(first.seconds),
        mib(first.mebibytes),
        s((await mcpop(world, ONCE)).seconds),
        world.model.writes.length,
      ]);
    });
  }
  printTable('From 200 to 2,000 stores, embedded', rows);
}

export const oneStore = () =>
  withFleet({ count: 1 }, async (world) => {
    const started = Date.now();
    const { seconds } = await mcpop(world, ONCE);
    check(world.serving() === 1, 'the store serving');
    printTable('One store, call by call', [
      ['Call', 'Answered at'],
      ...world.model.calls.map(({ action, at }) => [`\`${action}\``, s((at - started) / 1000)]),
      ['The command ends', s(seconds)],
    ]);
  });

export const rateLimit = () =>
  withFleet({ count: 100, rateLimitPerSecond: 10 }, async (world) => {
    const { seconds } = await mcpop(world, ONCE);
    check(world.serving() === 100, 'every store serving');
    const { requests, rateLimited } = world.sandbox.stats;
    printTable('100 stores under 10 calls a second', [
      ['To Ready', 'Calls', 'Refused'],
      [s(seconds), requests, `${rateLimited} (${((100 * rateLimited) / requests).toFixed(1)}%)`],
    ]);
  });

const bigList = () =>
  Array.from({ length: 1000 }, (_, index) =>
    tool(`tool_${index}`, { readOnly: true, description: `Does thing ${index}. `.repeat(120) }),
  );

function timeCommands(options, prepare = () => {}) {
  return withFleet({ ...options, exists: true }, async (world) => {
    prepare(world);
    await mcpop(world, ONCE);
    let outs = 0;
    const commands = {
      validate: ['specs.yaml'],
      policy: ['specs.yaml'],
      schema: [],
      plan: ['specs.yaml'],
      apply: ['specs.yaml'],
      run: ['--once'],
      status: [],
      history: [],
      report: [],
      usage: [],
      doctor: ['specs.yaml'],
      init: [world.server.url, '--project', PROJECT, '--app', APP],
      import: () => ['--project', PROJECT, '--out', `imported-${++outs}`],
      off: ['store-0'],
      resume: ['store-0'],
    };
    const seconds = {};
    for (const [name, args] of Object.entries(commands)) {
      const run = async () =>
        (await mcpop(world, [name, ...(Array.isArray(args) ? args : args())], { codes: [0, 2] })).seconds;
      seconds[name] = await medianOf(options.count === 1 ? 3 : 1, run);
    }
    return seconds;
  });
}

export async function commands() {
  const one = await timeCommands({ count: 1 });
  const many = await timeCommands({ count: 2000, apps: 20 });
  const big = await timeCommands({ count: 1 }, ({ server }) =>
    server.setTools([tool('get_order', { readOnly: true }), tool('refund'), ...bigList()]),
  );
  printTable('Each command', [
    ['Command', '1 store', '2,000 stores', '1 store, 2 MB tool list'],
    ...Object.keys(one).map((name) => [`\`${name}\``, s(one[name]), s(many[name]), s(big[name])]),
  ]);
}
