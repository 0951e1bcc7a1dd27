import { setTimeout as sleep } from 'node:timers/promises';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import pLimit from 'p-limit';
import { certificateFor, reply, serve } from '../net/loopback.ts';
import { eventually } from '../support/eventually.ts';
import { startEverythingServer } from './everything-server.ts';
import { closeAll, probe, proberWith, saying } from './probing.ts';
import { event, openStream, scriptedServer, tool } from './scripted-server.ts';

afterEach(closeAll);

const LISTED = { kind: 'listed', tools: [{ name: 'one' }] };
const answering = async (...args) => `${(await serve((_, response) => reply(response, ...args))).origin}/mcp`;

describe('a working server', () => {
  test('the reference server is listed, the same way twice', async () => {
    const server = await startEverythingServer();
    const results = [await probe(server.url), await probe(server.url)];
    await server.close();
    expect(results[0].tools).toContainEqual(expect.objectContaining({ name: 'echo', readOnly: true }));
    expect(results[1]).toEqual(results[0]);
  });

  test('gets initialize first, every page and the end of the session, and nothing else', async () => {
    const server = await scriptedServer({
      'tools/list': ({ message, answer }) =>
        answer(
          message.params?.cursor
            ? { tools: [tool('a')], nextCursor: null }
            : { tools: [tool('b')], nextCursor: '2' },
        ),
    });
    expect(await probe(server.url)).toMatchObject({ kind: 'listed', tools: [{ name: 'a' }, { name: 'b' }] });
    expect(server.calls).toEqual([
      'initialize',
      'notifications/initialized',
      'tools/list',
      'tools/list',
      'DELETE',
    ]);
  });

  test.each([400, 404, 405, 406])('may answer GET with %i', async (status) => {
    const server = await scriptedServer({ GET: ({ response }) => reply(response, status) });
    expect(await probe(server.url)).toMatchObject(LISTED);
  });

  test('may answer on an event stream, after comments and notifications, and leave it open', async () => {
    const server = await scriptedServer({
      'tools/list': ({ response, message }) => {
        openStream(response).write(': hello\n\n');
        response.write(event({ method: 'notifications/message', params: { level: 'info', data: 'wait' } }));
        response.write(event({ id: message.id, result: { tools: [tool('one')] } }));
      },
    });
    expect(await probe(server.url)).toMatchObject(LISTED);
    await eventually(() => expect(server.unfinished.size).toBe(0));
  });

  test('may close a stream and have the client resume it', async () => {
    const server = await scriptedServer({
      'tools/list': ({ response, message }) =>
        openStream(response).end(`retry: 1\nid: at-${message.id}\ndata:\n\n`),
      GET: ({ request, response }) => {
        const id = Number(request.headers['last-event-id'].slice(3));
        openStream(response).end(event({ id, result: { tools: [tool('one')] } }));
      },
    });
    expect(await probe(server.url)).toMatchObject(LISTED);
  });

  test('is left with no session after 1,000 probes', async () => {
    const server = await scriptedServer();
    const prober = proberWith();
    const kinds = await pLimit(50).map(
      Array.from({ length: 1000 }),
      async () => (await prober(server.url)).kind,
    );
    expect([...new Set(kinds)]).toEqual(['listed']);
    expect(server.sessions.size).toBe(0);
  });

  test.each([
    ['refuse', ({ response }) => reply(response, 405)],
    ['never answer', () => {}],
  ])('may %s DELETE', async (_, DELETE) => {
    expect(await probe((await scriptedServer({ DELETE })).url)).toMatchObject(LISTED);
  });

  test('may be slow to start', async () => {
    const server = await scriptedServer({ initialize: ({ asUsual }) => sleep(1200).then(asUsual) });
    expect(await probe(server.url)).toMatchObject(LISTED);
  });

  test.each([
    ['/mcp', '/mcp/'],
    ['/mcp/', '/mcp'],
  ])('is asked for %s as written, and followed to %s', async (from, location) => {
    const server = await scriptedServer({
      before: ({ path }, response) => path === from && reply(response, 307, '', { location }),
    });
    expect(await probe(server.origin + from)).toMatchObject(LISTED);
    expect([server.requests[0].path, server.sessions.size]).toEqual([from, 0]);
  });
});

describe('a list that is not complete', () => {
  const secondPage = (handle) => (context) =>
    context.message.params?.cursor
      ? handle(context)
      : context.answer({ tools: [tool('a')], nextCursor: 'next' });

  test.each([
    ['an error', ({ fail }) => fail(-32603, 'database is away'), 'database is away'],
    ['HTTP 500', ({ response }) => reply(response, 500), 'HTTP 500'],
    ['a lost session', ({ response }) => reply(response, 404), 'HTTP 404'],
    ['no tools field', ({ answer }) => answer({}), 'tools'],
    ['a stream that ends early', ({ response }) => openStream(response).end(), 'no answer'],
    ['an error on the second page', secondPage(({ fail }) => fail(-32602, 'bad cursor')), 'bad cursor'],
    ['a dropped second page', secondPage(({ response }) => response.destroy()), 'hang up'],
    ['a repeated cursor', ({ answer }) => answer({ tools: [tool('a')], nextCursor: 'same' }), 'repeated'],
  ])('%s is no empty list, and the session still ends', async (_, list, words) => {
    const server = await scriptedServer({ 'tools/list': list });
    expect(await probe(server.url)).toMatchObject(saying('answered', words));
    expect(server.sessions.size).toBe(0);
  });

  test('a session that fails in its handshake still ends', async () => {
    const server = await scriptedServer({
      'notifications/initialized': ({ response }) => reply(response, 500),
    });
    expect(await probe(server.url)).toMatchObject({ kind: 'failed', cause: 'serverError' });
    expect(server.sessions.size).toBe(0);
  });
});

describe('a server that refuses', () => {
  const html = { 'content-type': 'text/html' };
  const cloudRunPage = '<h2>Your client does not have permission to get URL <code>/mcp</code></h2>';

  test.each([
    ['a Bearer challenge', [401, '', { 'www-authenticate': 'Bearer' }], { kind: 'challenged' }],
    [
      'a missing scope',
      [403, '', { 'www-authenticate': 'Bearer error="insufficient_scope"' }],
      { kind: 'challenged' },
    ],
    ['429', [429], { kind: 'answered' }],
    ['404', [404], { kind: 'failed', cause: 'notFound' }],
    ['503', [503], { kind: 'failed', cause: 'serverError' }],
    ['405', [405], saying('misconfigured', 'HTTP 405')],
    ['421', [421], { kind: 'misconfigured', remedy: expect.stringContaining('allowed hosts') }],
    ['a web page', [200, '<p>Hello', html], saying('misconfigured', 'web page')],
    ['other JSON', [200, { ok: true }], saying('misconfigured', 'not JSON-RPC')],
    ['202 to everything', [202], saying('misconfigured', 'no answer')],
    ['a redirect that drops the POST', [301, '', { location: '/mcp/' }], saying('misconfigured', '/mcp/')],
    [
      'Identity-Aware Proxy',
      [401, '', { 'x-goog-iap-generated-response': 'true' }],
      saying('misconfigured', 'Identity-Aware'),
    ],
    [
      'private Cloud Run',
      [403, cloudRunPage, html],
      { kind: 'inconclusive', remedy: expect.stringContaining('roles/run.invoker') },
    ],
  ])('%s', async (_, response, expected) => {
    expect(await probe(await answering(...response))).toMatchObject(expected);
  });

  test.each([404, 405])(
    'legacy SSE is named when POST gives %i, and its stream is closed',
    async (status) => {
      const server = await serve(({ method }, response) =>
        method === 'GET'
          ? openStream(response).write('event: endpoint\ndata: /messages\n\n')
          : reply(response, status),
      );
      expect(await probe(server.origin)).toMatchObject(saying('misconfigured', 'legacy SSE'));
      await eventually(() => expect(server.unfinished.size).toBe(0));
    },
  );

  test('a server with no initialize is alive, and probably unusable', async () => {
    const handler = createMcpHandler(() => new McpServer({ name: 'modern', version: '1' }), {
      legacy: 'reject',
    });
    const server = await serve(async ({ method, headers, body }, response) => {
      const answer = await handler.fetch(
        new Request(server.origin, { method, headers, body: body || undefined }),
      );
      reply(response, answer.status, await answer.text(), Object.fromEntries(answer.headers));
    });
    expect(await probe(server.origin)).toMatchObject(saying('misconfigured', 'alive'));
  });
});

describe('below HTTP', () => {
  const coded = (code) => Object.assign(new Error(`connect ${code}`), { code });

  test('a closed port', async () => {
    const server = await scriptedServer();
    await server.close();
    expect(await probe(server.url)).toMatchObject({ kind: 'failed', cause: 'connection' });
  });

  test('a reply that is not HTTP', async () => {
    const server = await serve((_, response) => response.socket.end('SSH-2.0\r\n'));
    expect(await probe(server.origin)).toMatchObject({ kind: 'failed', cause: 'connection' });
  });

  test('a name that does not resolve', async () => {
    const prober = proberWith({ resolve: () => Promise.reject(coded('ENOTFOUND')) });
    expect(await prober('https://gone.test/')).toMatchObject({ kind: 'failed', cause: 'dns' });
  });

  test.each([
    [coded('EMFILE'), 'inconclusive'],
    [coded('ENETUNREACH'), 'inconclusive'],
    [coded('EADDRNOTAVAIL'), 'inconclusive'],
    [new AggregateError([coded('ENETUNREACH'), coded('ENETUNREACH')]), 'inconclusive'],
    [new AggregateError([coded('ENETUNREACH'), coded('ECONNREFUSED')]), 'failed'],
  ])('%s is %s', async (error, kind) => {
    expect(await proberWith({ dial: () => Promise.reject(error) })('https://server.test/')).toMatchObject({
      kind,
    });
  });

  test('the address rule is no verdict on the server', async () => {
    const server = await scriptedServer();
    expect(await proberWith({ allowPrivate: false })(server.url)).toMatchObject(
      saying('inconclusive', 'loopback'),
    );
    expect(server.requests).toEqual([]);
  });

  test('a certificate must be trusted, current and for this name', async () => {
    const past = { notBeforeDate: new Date('2020-01-01'), notAfterDate: new Date('2020-02-01') };
    const [good, expired] = [await certificateFor(['a.test']), await certificateFor(['a.test'], past)];
    const at = async (host, tls, caBundle) =>
      probe(`https://${host}:${(await scriptedServer({ tls })).port}/`, { caBundle });
    const refused = { kind: 'failed', cause: 'certificate' };
    expect(await at('a.test', good, good.cert)).toMatchObject(LISTED);
    expect(await at('a.test', good)).toMatchObject(refused);
    expect(await at('b.test', good, good.cert)).toMatchObject(refused);
    expect(await at('a.test', expired, expired.cert)).toMatchObject(refused);
    expect(await at('a.test', good, './ca.pem')).toMatchObject(saying('inconclusive', 'CA bundle'));
  });
});
