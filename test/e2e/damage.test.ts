import { execFile } from 'node:child_process';
import { renameSync, truncateSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { listen, shutDown } from '../../sandbox/http/listen.ts';
import { ordersTools, tool } from '../../sandbox/servers/index.ts';
import { repoRoot } from '../support/cli.ts';
import { eventually } from '../support/eventually.ts';
import { inWorld, routeSpec } from '../support/world.ts';
import { ACTIONS, converge, enabledAt, expectServed, historyOf, namesOf } from './fleet.ts';
import { overwrite, withEmbeddedState } from './stored.ts';

test.concurrent(
  'kill -9 of `run` at three points of a rollout of 100 stores loses nothing and doubles nothing',
  inWorld(
    async (world) => {
      const names = namesOf(100);
      world.write(...names.map((name) => world.store(name)), routeSpec('hook'));
      for (const step of ['setUp', 'patchEngine', 'patchConnector']) {
        const { child, done } = world.start(['run', 'specs.yaml']);
        await eventually(() => expect(world.model.writes.some(({ action }) => action === step)).toBe(true));
        child.kill('SIGKILL');
        await done;
      }
      const { code, stores } = await converge(world);
      expect(names.filter((name) => stores[name].phase !== 'Ready')).toEqual([]);
      expectServed(world, names);
      expect(code).toBe(0);
      const entries = await historyOf(world);
      expect(new Set(entries.filter(({ step }) => step === 'create').map(({ store }) => store)).size).toBe(
        100,
      );
      expect(entries.some(({ outcome }) => outcome === 'unknown')).toBe(true);
      expect(world.hook.received).toEqual([]);
    },
    { timing: { activationMs: 500 }, latencyMs: 50 },
  ),
);

test.concurrent(
  'a state that is damaged or cannot be made is named, and a fresh one adopts the stores',
  inWorld(async (world) => {
    world.write(world.store('orders'));
    await converge(world);
    world.model.clearCalls();
    truncateSync(join(world.cwd, '.mcpop/state.mdb'), 5000);
    for (const result of [await world.runOnce(), await world.cli(['status'])])
      expect(result).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(/^.*is damaged.*move the folder aside.*\n$/),
      });

    writeFileSync(join(world.cwd, 'file'), '');
    const blocked = await world.cli(['run', 'specs.yaml', '--once'], {
      env: { MCPOP_STATE_DIR: 'file/state' },
    });
    expect(blocked).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^Cannot use the state folder file\/state: .*\n$/),
    });
    expect(world.model.calls).toEqual([]);

    renameSync(join(world.cwd, '.mcpop'), join(world.cwd, 'aside'));
    expect((await converge(world)).code).toBe(0);
    expect(world.model.writes).toEqual([]);
  }),
);

test.concurrent(
  'while the state takes no writes, nothing is written to Google that history would miss',
  inWorld(async (world) => {
    world.write(world.store('orders'));
    await converge(world);
    world.model.setEnabledActions('orders', []);
    world.model.clearCalls();
    // A limit on the size of files stops root too, which permissions do not.
    const limited = [
      '-c',
      'ulimit -f 1; exec "$@"',
      'sh',
      process.execPath,
      join(repoRoot, 'dist/bin/mcpop.cjs'),
    ];
    const options = { cwd: world.cwd, env: { ...process.env, ...world.env } };
    await expect(promisify(execFile)('sh', [...limited, 'run', '--once'], options)).rejects.toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Cannot use the state folder .mcpop'),
    });
    expect(world.model.writes).toEqual([]);
    expect((await converge(world)).code).toBe(0);
    expect(enabledAt(world, 'orders')).toEqual(ACTIONS);
  }),
);

test.concurrent(
  'an unreadable record stops no other store, and one of a newer format is left as it is',
  inWorld(async (world) => {
    const names = ['bad-intent', 'bad-status', 'newer', 'sound'];
    world.write(...names.map((name) => world.store(name)));
    await converge(world);
    const newer = await withEmbeddedState(world, async (state) => {
      await overwrite(state, 'intents', 'bad-intent', { body: '{"name":' });
      await overwrite(state, 'statuses', 'bad-status', { body: '{"phase":7}' });
      for (const [collection, id] of [
        ['sources', 'default'],
        ['outbox', '0'],
        ['history', '0'],
        ['routes', 'gone'],
      ])
        await overwrite(state, collection, id, { body: '[' });
      return overwrite(state, 'statuses', 'newer', { format: 2 });
    });
    for (const name of names) world.model.setEnabledActions(name, []);

    const { code, stores, stderr } = await converge(world);
    expect(names.map((name) => enabledAt(world, name))).toEqual([[], [], [], ACTIONS]);
    expect(names.map((name) => stores[name].phase)).toEqual(['Failed', 'Failed', 'Failed', 'Ready']);
    expect(stderr).toContain('The spec of newer was not applied. The record statuses/newer has format 2');
    expect(code).toBe(2);
    expect(await world.cli(['history'])).toMatchObject({
      code: 0,
      stderr: '1 record of history could not be read.\n',
    });

    for (const name of names.slice(0, 2)) {
      expect(stores[name].nextStep).toContain(`mcpop forget ${name}`);
      await world.cli(['forget', name]);
    }
    await converge(world);
    expect(names.map((name) => enabledAt(world, name))).toEqual([ACTIONS, ACTIONS, [], ACTIONS]);
    const kept = await withEmbeddedState(world, (state) =>
      state.read([{ collection: 'statuses', id: 'newer' }]),
    );
    expect(kept).toEqual([newer]);
  }),
);

test.concurrent.each([
  ['is not JSON', 200, '<html>Sign in to the proxy</html>', /unexpected shape/],
  ['is an array', 200, '[]', /unexpected shape/],
  ['is an empty object', 200, '{}', /unexpected shape/],
  [
    'holds a 5 MB error',
    400,
    JSON.stringify({ error: { message: 'Refused. '.repeat(600_000) } }),
    /HTTP 400: Refused/,
  ],
])('a reply from Google that %s causes no write, and a short, true status', (_, status, body, said) =>
  inWorld(async (world) => {
    world.write(world.store('orders'));
    await converge(world);
    world.write(world.store('orders', { activationTimeout: '1s' }));
    const methods = new Set();
    const google = createServer((request, response) => {
      methods.add(request.method);
      response.writeHead(status).end(body);
    });
    world.onClose(() => shutDown(google));
    world.env.MCPOP_DISCOVERY_ENGINE_ENDPOINT = `http://127.0.0.1:${await listen(google)}`;
    const { code, stores, stdout } = await converge(world);
    expect([...methods]).toEqual(['GET']);
    expect(stores.orders.message).toMatch(said);
    expect(stdout.length).toBeLessThan(10_000);
    expect(code).toBe(2);

    world.env.MCPOP_DISCOVERY_ENGINE_ENDPOINT = world.sandbox.url;
    world.write(world.store('orders'));
    world.model.clearCalls();
    expect((await converge(world)).code).toBe(0);
    expect(world.model.writes).toEqual([]);
  })(),
);

test.concurrent(
  'escapes in tool names, errors, reasons and arguments never reach the terminal',
  inWorld(async (world) => {
    const marked = (word) => `${word}\u001b[2J\u001b]0;title\u0007\u009b31m\u202e\r<b>`;
    world.server.setTools([...ordersTools, tool(marked('get_odd'), { readOnly: true })]);
    world.model.failInitialization('doomed', marked('no capacity'));
    world.write(
      world.store('orders', { actions: { enable: ['get_*'] } }),
      world.store('doomed'),
      routeSpec('hook'),
    );
    const results = [await world.runOnce()];
    world.model.setEnabledActions('orders', [marked('clicked')]);
    const env = { MCPOP_ACTOR: marked('actor') };
    results.push(
      await world.cli(['suspend', 'orders', '--reason', marked('reason')], { env }),
      await world.runOnce('--json'),
    );
    writeFileSync(join(world.cwd, `${marked('file')}.yaml`), `${marked('key')}: 1`);
    const commands = [
      ['status'],
      ['status', 'orders'],
      ['history'],
      ['history', '--json'],
      ['apply', '.'],
      ['status', marked('name')],
      ['status', `--${marked('flag')}`],
      ['off', 'orders', '--for', marked('1h')],
      ['resume', 'orders', '--action', marked('action')],
    ];
    results.push(...(await Promise.all(commands.map((args) => world.cli(args)))));

    const printed = results.map(({ stdout, stderr }) => stdout + stderr).join('');
    for (const word of ['no capacity', 'clicked', 'actor', 'reason', 'file', 'flag'])
      expect(printed).toContain(word);
    expect(printed.match(/.{0,40}([^\P{Cc}\n]|\p{Bidi_Control})/gu)).toBeNull();
  }),
);
