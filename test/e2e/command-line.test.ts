import { once } from 'node:events';
import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CODE_CACHE } from '../../cli/code-cache.ts';
import { folderWith, repoRoot, runCli } from '../support/cli.ts';
import { inWorld } from '../support/world.ts';
import { ACTIONS, enabledAt } from './fleet.ts';

const COMMANDS = readdirSync(join(repoRoot, 'cli/commands')).map((file) => file.replace('.ts', ''));

test.concurrent('--help lists every command, and --version gives the version', async () => {
  const { code, stdout } = await runCli(['--help']);
  expect(COMMANDS.filter((name) => !stdout.includes(`\n  ${name} `))).toEqual([]);
  expect(code).toBe(0);
  const { version } = JSON.parse(readFileSync(join(repoRoot, 'package.json'), 'utf8'));
  expect(await runCli(['--version'])).toEqual({ code: 0, stdout: `${version}\n`, stderr: '' });
});

test('V8 takes the bytecode that the build saved', () => {
  const source = `
    const [text, cachedData] = ['cli.cjs', '${CODE_CACHE}'].map((name) => fs.readFileSync(name));
    new vm.Script(String(text), { cachedData }).cachedDataRejected`;
  expect(String(execFileSync(process.execPath, ['-p', source], { cwd: join(repoRoot, 'dist/bin') }))).toMatch(
    'false',
  );
});

test.each([
  ['under another Node than the one that built it', [], (path) => !path.endsWith('.cache')],
  ['under flags that rule out its bytecode', ['--max-old-space-size=512'], () => true],
])('the CLI works %s', (_, flags, filter) => {
  const copy = folderWith({ 'package.json': '{"version": "7.7.7"}' });
  cpSync(join(repoRoot, 'dist/bin'), join(copy, 'dist/bin'), { recursive: true, filter });
  const args = [
    ...flags,
    join(copy, 'dist/bin/mcpop.cjs'),
    'validate',
    join(repoRoot, 'examples/minimal.yaml'),
  ];
  expect(String(execFileSync(process.execPath, args))).toMatch('1 store');
});

test.concurrent.each(COMMANDS)('%s --help has an example', async (name) => {
  expect((await runCli([name, '--help'])).stdout).toMatch(new RegExp(`Examples:\n[^]*mcpop ${name}\\b`));
});

test.concurrent.each([
  [['aply'], {}, /unknown command 'aply'\n\(Did you mean apply\?\)/],
  [['apply', '.', '--prun'], {}, /unknown option '--prun'\n\(Did you mean --prune\?\)/],
  [['apply'], {}, /missing required argument/],
  [['apply', '.', '--timeout', '1m'], {}, /--timeout needs --wait/],
  [['apply', '.', '--allow-removals', '-1'], {}, /whole number/],
  [['apply', '-'], {}, /no operator state/],
  [['run', '--once'], {}, /no operator state/],
  [['run', '--prune'], {}, /--prune needs the specs/],
  [['off', 'orders', '--for', '5'], {}, /duration with a unit/],
  [['history', '--since', 'yesterday'], {}, /must be a date/],
  [['status'], { MCPOP_ALLOW_PRIVATE: 'maybe' }, /MCPOP_ALLOW_PRIVATE must be true or false/],
  [['status'], { MCPOP_DISCOVERY_ENGINE_ENDPOINT: 'localhost' }, /ENDPOINT must be an http or https URL/],
  [['status'], { MCPOP_OPERATOR_PROJECT: 'acme', FIRESTORE_EMULATOR_HOST: '127.0.0.1' }, /must be HOST:PORT/],
])('%j with %j exits 1, says why in a line or two, and leaves nothing behind', async (args, env, why) => {
  const cwd = folderWith();
  const { code, stdout, stderr } = await runCli(args, { cwd, env });
  expect(stderr).toMatch(why);
  expect(stderr.trim().split('\n').length).toBeLessThan(3);
  expect({ code, stdout, files: readdirSync(cwd) }).toEqual({ code: 1, stdout: '', files: [] });
});

test.concurrent(
  'a reader that goes away stops no work and changes no exit code, and it ends a watch',
  inWorld(async (world) => {
    world.model.failInitialization('doomed', 'No capacity.');
    world.write(world.store('orders'), world.store('doomed'));
    const { child } = world.start(['run', 'specs.yaml', '--once']);
    child.stdout.destroy();
    child.stderr.destroy();
    expect(await once(child, 'exit')).toEqual([2, null]);
    expect(enabledAt(world, 'orders')).toEqual(ACTIONS);

    for (const args of [['history'], ['status', '--watch']]) {
      const started = world.start(args);
      started.child.stdout.destroy();
      expect(await started.done).toMatchObject({ code: 0, stderr: '' });
    }
  }),
);
