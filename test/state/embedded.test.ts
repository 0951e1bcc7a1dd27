import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../shared/runtime/errors.ts';
import { openEmbeddedState } from '../../shared/state/embedded.ts';
import { folderWith } from '../support/cli.ts';
import { eventually } from '../support/eventually.ts';
import { key, put, stateContract } from './contract.ts';
import { startScript } from './process.ts';

const create = (dir) => openEmbeddedState(dir, { create: true });

/** Adds one to two records in each commit, and prints each count that was committed. */
const startCounter = (dir, times) =>
  startScript(`
    import { openEmbeddedState } from './state/embedded.js';
    const state = await openEmbeddedState(${JSON.stringify(dir)}, { create: true });
    const keys = ${JSON.stringify([key('a'), key('b')])};
    for (let left = ${times}; left > 0; ) {
      const docs = await state.read(keys);
      const content = { format: 1, body: String(Number(docs[0]?.body ?? 0) + 1) };
      const result = await state.commit(keys.map((key, n) => ({ ...key, content, expect: docs[n]?.version ?? null })));
      if (result.committed) { left--; console.log(content.body); }
    }
    await state.close();
  `);

describe('embedded state', () => {
  stateContract(() => create(folderWith()));
});

describe('the folder', () => {
  test('is not made by looking', async () => {
    const parent = folderWith();
    expect(await openEmbeddedState(join(parent, 'state'), { create: false })).toBeUndefined();
    expect(await openEmbeddedState(parent, { create: false })).toBeUndefined();
    expect(readdirSync(parent)).toEqual([]);
  });

  test('is private and invisible to git', async () => {
    const cwd = folderWith();
    await (await create(join(cwd, 'deep/my.state'))).close();
    expect(statSync(join(cwd, 'deep/my.state')).mode & 0o777).toBe(0o700);
    execFileSync('git', ['init', '--quiet'], { cwd });
    expect(execFileSync('git', ['status', '--porcelain'], { cwd, encoding: 'utf8' })).toBe('');
  });

  test("keeps its mode and .gitignore when it holds someone else's files", async () => {
    const dir = folderWith({ '.gitignore': 'mine\n' });
    chmodSync(dir, 0o755);
    await (await create(dir)).close();
    expect([readFileSync(join(dir, '.gitignore'), 'utf8'), statSync(dir).mode & 0o777]).toEqual([
      'mine\n',
      0o755,
    ]);
  });

  test('is named with the cause when it is a file', async () => {
    const dir = join(folderWith({ file: '' }), 'file');
    await expect(openEmbeddedState(dir, { create: false })).rejects.toThrow(
      new RegExp(`state folder ${dir}: .*ENOTDIR`),
    );
  });

  test('is named with the cause when it cannot be written', async () => {
    const dir = folderWith();
    chmodSync(dir, 0o555);
    const { lines } = await startScript(`
      import { openEmbeddedState } from './state/embedded.js';
      // Root can write anywhere.
      if (process.getuid() === 0) process.setuid(65534);
      await openEmbeddedState(${JSON.stringify(dir)}, { create: true }).catch((error) => console.log(String(error)));
    `).done;
    expect(lines).toEqual([expect.stringContaining(`UserError: Cannot use the state folder ${dir}: EACCES`)]);
  });
});

test('a disk that takes no more fails the commit, and nothing else', async () => {
  const source = `
    import { openEmbeddedState } from './dist/shared/state/embedded.js';
    const state = await openEmbeddedState(process.argv[1], { create: true });
    const write = (body) => state.commit([{ ...${JSON.stringify(put('a'))}, content: { format: 1, body } }]);
    console.log(await write('x'.repeat(9e6)).catch(String), (await write('small')).committed);`;
  const limited = [
    '-c',
    'ulimit -f 2000; exec "$@"',
    'sh',
    process.execPath,
    '--input-type=module',
    '--eval',
  ];
  const output = execFileSync('sh', [...limited, source, folderWith()], { encoding: 'utf8', stdio: 'pipe' });
  expect(output).toMatch(/^UserError: Cannot use the state folder .* true\n$/);
});

describe('a damaged database', () => {
  let whole, seal;
  beforeAll(async () => {
    const dir = folderWith();
    const state = await create(dir);
    await state.commit(
      Array.from({ length: 300 }, (_, n) => put(`s${n}`, null, { body: 'x'.repeat(n * 30) })),
    );
    await state.close();
    [whole, seal] = ['state.mdb', 'state.mdb-checked'].map((name) => readFileSync(join(dir, name)));
  });
  const overwritten = (filler, from, to) => Buffer.from(whole).fill(filler, from, to);

  test.each([
    ['empty', () => ''],
    ['text', () => 'not a database'],
    ['all garbage', () => overwritten('garbage')],
    ['cut inside its header', () => whole.subarray(0, 100)],
    ['cut in half', () => whole.subarray(0, whole.length / 2)],
    ['short of its last page', () => whole.subarray(0, -4096)],
    ['zeroed after its header', () => overwritten(0, 8192)],
    ['garbage in the middle', () => overwritten('garbage', 100_000, 200_000)],
  ])('is refused and left as it is: %s', async (_, bytes) => {
    const dir = folderWith({ 'state.mdb': bytes(), 'state.mdb-checked': seal });
    const error = await create(dir).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UserError);
    expect(error.message).toContain(`${dir}/state.mdb is damaged`);
    expect(readFileSync(join(dir, 'state.mdb')).equals(Buffer.from(bytes()))).toBe(true);
  });

  test('is refused too when the damage came while a writer had it open', async () => {
    const dir = folderWith({ 'state.mdb': whole });
    await startScript(`
      import { openSync, writeSync } from 'node:fs';
      import { openEmbeddedState } from './state/embedded.js';
      const state = await openEmbeddedState(${JSON.stringify(dir)}, { create: false });
      await state.commit(${JSON.stringify([put('a')])});
      writeSync(openSync(${JSON.stringify(join(dir, 'state.mdb'))}, 'r+'), 'garbage'.repeat(15_000), 100_000);
      await state.close();
    `).done;
    await expect(create(dir)).rejects.toThrow('state.mdb is damaged');
  });

  test('is whole again from a copy of the one file, whatever the lock file holds', async () => {
    const state = await create(folderWith({ 'state.mdb': whole, 'state.mdb-lock': 'garbage' }));
    expect(await state.list('things')).toHaveLength(300);
    await state.close();
  });
});

describe('several writers', () => {
  test('processes that start together lose no update', async () => {
    const dir = join(folderWith(), 'state');
    const ends = await Promise.all([1, 2, 3].map(() => startCounter(dir, 100).done));
    expect(ends.map(({ code }) => code)).toEqual([0, 0, 0]);
    expect(new Set(ends.flatMap(({ lines }) => lines)).size).toBe(300);
  });

  test("a read sees another process's commit with no turn of the event loop between", async () => {
    const dir = folderWith();
    const state = await create(dir);
    expect(await state.read([key('a')])).toEqual([undefined]);
    const source = `
      import { openEmbeddedState } from './dist/shared/state/embedded.js';
      const state = await openEmbeddedState(process.argv[1], { create: false });
      await state.commit(${JSON.stringify([put('a')])});`;
    execFileSync(process.execPath, ['--input-type=module', '--eval', source, dir]);
    expect(await state.read([key('a')])).toMatchObject([{ id: 'a' }]);
    await state.close();
  });

  test('kill -9 loses no commit, splits none, and blocks nobody', async () => {
    const dir = folderWith();
    const state = await create(dir);
    for (let round = 0; round < 3; round++) {
      const { child, lines, done } = startCounter(dir, Infinity);
      await eventually(() => expect(lines.length).toBeGreaterThan(10));
      child.kill('SIGKILL');
      await done;
      expect(await state.commit([put(`after${round}`)])).toMatchObject({ committed: true });
      const [a, b] = await state.read([key('a'), key('b')]);
      expect(Number(a.body)).toBeGreaterThanOrEqual(Number(lines.at(-1)));
      expect(b.body).toBe(a.body);
    }
    await state.close();
  });

  test('5,000 commits at once all land', async () => {
    const state = await create(folderWith());
    await Promise.all(Array.from({ length: 5000 }, (_, n) => state.commit([put(`s${n}`)])));
    expect(await state.list('things')).toHaveLength(5000);
    await state.close();
  });
});
