import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { draftSpec } from '../../cli/init/draft.ts';
import { loadSpecs } from '../../shared/spec/load.ts';
import { readOnly, scriptedServer, tool } from '../mcp/scripted-server.ts';
import { closeServers, reply, serve } from '../net/loopback.ts';
import { folderWith } from '../support/cli.ts';
import { mcpop, oauthServer } from './servers.ts';

afterEach(closeServers);

const loaded = async (yaml) => (await loadSpecs([folderWith({ 'store.yaml': yaml })])).stores[0];

test('enables by name the read-only tools that look sound, and lists the rest', async () => {
  const names = ['get_order', 'no', '#hash', 'delete_order', 'get_*', 'two words'];
  const { url } = await scriptedServer({ tools: [...names.map((name) => readOnly(name)), tool('refund')] });
  const { code, stdout } = await mcpop([
    'init',
    url,
    '--project',
    '1234',
    '--app',
    'chat',
    '--name',
    'orders',
  ]);
  expect(code).toBe(0);
  expect(parse(stdout)).toMatchObject({
    apiVersion: 'mcpop/v1',
    kind: 'McpStore',
    metadata: { name: 'orders' },
    spec: {
      project: '1234',
      app: 'chat',
      server: { url },
      actions: { enable: ['#hash', 'get_order', 'no'] },
    },
  });
  expect(stdout).toMatch(/# +refund\n.*\n +# +delete_order, get_\*, two words/);
  expect((await loaded(stdout)).spec.actions.enable).toHaveLength(3);
});

test('enables none of 101 read-only tools, sooner than choose', async () => {
  const { url } = await scriptedServer({
    tools: Array.from({ length: 101 }, (_, index) => readOnly(`t${index}`)),
  });
  const { stdout } = await mcpop(['init', url]);
  expect((await loaded(stdout)).spec.actions.enable).toEqual([]);
  expect(stdout).toContain('t100');
});

test('writes OAuth settings from the metadata that doctor then finds no fault with', async () => {
  const { url, auth } = await oauthServer();
  const { stdout } = await mcpop(['init', url]);
  expect(parse(stdout).spec.auth).toEqual({
    ...auth,
    authorizationParams: { tenant: 'acme' },
    scopes: ['orders', 'offline_access'],
    pkce: true,
    basicAuth: false,
  });
  const checked = await mcpop(['doctor', '-'], { input: stdout });
  expect([checked.code, checked.stdout]).toEqual([0, expect.not.stringContaining('warning')]);
});

test('asks for the OAuth URLs that a server does not publish', async () => {
  const { origin } = await serve((_, response) => reply(response, 401));
  expect(await mcpop(['init', origin])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('--token-url'),
  });
  const { stdout } = await mcpop([
    'init',
    origin,
    '--authorization-url',
    `${origin}/a`,
    '--token-url',
    `${origin}/t`,
  ]);
  expect((await loaded(stdout)).spec.auth.tokenUrl).toBe(`${origin}/t`);
});

test('names an authorization URL that is not a URL as the fault', async () => {
  const { origin } = await serve((_, response) => reply(response, 401));
  const urls = ['--authorization-url', 'login.test/a', '--token-url', `${origin}/t`];
  expect(await mcpop(['init', origin, ...urls])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--authorization-url must be a whole URL'),
  });
});

test("names the store after its host, and asks Google for a refresh token in Google's way", () => {
  const provider = {
    authorization_endpoint: 'https://accounts.google.com/o/oauth2/v2/auth',
    token_endpoint: 'https://id.test/token',
  };
  const examination = {
    report: { url: 'https://mcp.orders.test/mcp' },
    inspection: { result: { kind: 'challenged' } },
    discovery: { scopes: ['email'], provider },
  };
  expect(draftSpec(examination, {}).store).toMatchObject({
    metadata: { name: 'orders' },
    spec: { auth: { scopes: ['email'], authorizationParams: { access_type: 'offline', prompt: 'consent' } } },
  });
});

test('writes into a folder, and overwrites nothing', async () => {
  const { url } = await scriptedServer();
  const cwd = folderWith({ 'mine.yaml': 'mine' });
  expect((await mcpop(['init', url, '--name', 'orders', '--out', 'stores'], { cwd })).code).toBe(0);
  expect((await loadSpecs([join(cwd, 'stores/orders.yaml')])).stores).toHaveLength(1);
  const again = await mcpop(['init', url, '--out', 'mine.yaml'], { cwd });
  expect([again.code, again.stderr]).toEqual([1, 'No spec written: mine.yaml already exists.\n']);
  expect(readFileSync(join(cwd, 'mine.yaml'), 'utf8')).toBe('mine');
});

test('writes nothing for a wrong path or a bad name', async () => {
  const server = await scriptedServer({
    before: ({ path }, response) => path !== '/mcp' && reply(response, 404),
  });
  const cwd = folderWith();
  const wrongPath = await mcpop(['init', server.origin, '--out', '.'], { cwd });
  const badName = await mcpop(['init', server.url, '--name', '../up', '--out', '.'], { cwd });
  expect([wrongPath.code, wrongPath.stderr]).toEqual([1, expect.stringContaining(`Use ${server.url} `)]);
  expect([badName.code, badName.stderr]).toEqual([1, expect.stringContaining('metadata.name')]);
  expect(readdirSync(cwd)).toEqual([]);
});
