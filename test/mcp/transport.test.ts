import fc from 'fast-check';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { systemDial } from '../../shared/net/dial.ts';
import { reply } from '../net/loopback.ts';
import { closeAll, probe, proberWith, saying } from './probing.ts';
import { event, openStream, scriptedServer, tool } from './scripted-server.ts';

afterEach(closeAll);

const LISTED = { kind: 'listed', tools: [{ name: 'one' }] };
const listing = (id) => event({ id, result: { tools: [tool('one')] } });

test('after initialize, each request names the session and the version, on one connection', async () => {
  const server = await scriptedServer({
    'tools/list': ({ response, message }) => openStream(response).end(listing(message.id)),
  });
  let dials = 0;
  const dial = (destination) => (dials++, systemDial(destination));
  expect(await proberWith({ dial })(server.url)).toMatchObject(LISTED);
  const { protocolVersion } = JSON.parse(server.requests[0].body).params;
  expect(
    server.requests.map(({ headers }) => [headers['mcp-session-id'], headers['mcp-protocol-version']]),
  ).toEqual([[undefined, undefined], ...Array.from({ length: 3 }, () => ['s1', protocolVersion])]);
  expect(dials).toBe(1);
});

test('a list reads the same however it is framed and cut into packets', async () => {
  const description = 'Größe 注文 🧾';
  let framing;
  const server = await scriptedServer({
    'tools/list': async ({ response, message: { id } }) => {
      const { isStream, mark, newline, size } = framing;
      const json = JSON.stringify({ jsonrpc: '2.0', id, result: { tools: [tool('one', { description })] } });
      const bytes = Buffer.from(
        mark + (isStream ? `event: message\ndata: ${json}\n\n`.replaceAll('\n', newline) : json),
      );
      const type = isStream ? 'Text/Event-Stream' : 'application/json';
      response.writeHead(200, { 'content-type': `${type}; charset=utf-8` });
      for (let at = 0; at < bytes.length; at += size) {
        response.write(bytes.subarray(at, at + size));
        await nextTurn();
      }
      response.end();
    },
  });
  const prober = proberWith();
  const replies = fc.record({
    isStream: fc.boolean(),
    mark: fc.constantFrom('', '\uFEFF'),
    newline: fc.constantFrom('\n', '\r\n'),
    size: fc.integer({ min: 1, max: 40 }),
  });
  await fc.assert(
    fc.asyncProperty(replies, async (next) => {
      framing = next;
      expect(await prober(server.url)).toMatchObject({ kind: 'listed', tools: [{ description }] });
    }),
    { seed: 1 },
  );
});

test('a ping is answered while the list waits for it', async () => {
  let finish;
  const server = await scriptedServer({
    'tools/list': ({ response, message }) => {
      openStream(response).write(event({ id: 'p', method: 'ping' }));
      finish = () => response.end(listing(message.id));
    },
    POST: ({ response, message }) => {
      reply(response, 202);
      if (message.id === 'p' && message.result) finish();
    },
  });
  expect(await probe(server.url)).toMatchObject(LISTED);
});

const primed = ({ response }) =>
  openStream(response).write('retry: 1\nid: at\ndata:\n\n', () => response.destroy());

test('a numbered stream that breaks is resumed', async () => {
  const server = await scriptedServer({
    'tools/list': primed,
    GET: ({ response }) => openStream(response).end(listing(1)),
  });
  expect(await probe(server.url)).toMatchObject(LISTED);
});

test.each([
  ['is refused', ({ response }) => reply(response, 405)],
  ['never brings the answer', ({ response }) => openStream(response).end()],
])('resuming ends when it %s', async (_, GET) => {
  const server = await scriptedServer({ 'tools/list': primed, GET });
  expect(await probe(server.url)).toMatchObject(saying('answered', 'no answer'));
  expect(server.requests.length).toBeLessThan(10);
});

test.each([
  ['a reset', ({ response }) => response.destroy()],
  ['a 503', ({ response }) => reply(response, 503)],
])('resuming goes on after %s', async (_, fail) => {
  let tries = 0;
  const server = await scriptedServer({
    'tools/list': primed,
    GET: (context) => (tries++ === 0 ? fail(context) : openStream(context.response).end(listing(1))),
  });
  expect(await probe(server.url)).toMatchObject(LISTED);
});

test.each([
  ['is cut short', ({ response }) => response.writeHead(202).write('acc', () => response.destroy())],
  ['never ends', ({ response }) => openStream(response).write(': open\n\n')],
])('the reply to a notification does not matter if it %s', async (_, handle) => {
  const server = await scriptedServer({ 'notifications/initialized': handle });
  expect(await probe(server.url)).toMatchObject(LISTED);
});

test('a server that takes one request on a connection, and does not say so, is healthy', async () => {
  const used = new WeakSet();
  const server = await scriptedServer({
    before: (_, { socket }) => (used.has(socket) ? socket.destroy() : void used.add(socket)),
  });
  const prober = proberWith();
  for (const atOnce of [1, 20]) {
    const results = await Promise.all(Array.from({ length: atOnce }, () => prober(server.url)));
    expect(new Set(results.map(({ kind }) => kind))).toEqual(new Set(['listed']));
  }
  expect(server.sessions.size).toBe(0);
});

test('a switch of protocols is a failure, and no hang', async () => {
  const server = await scriptedServer({
    initialize: ({ response }) =>
      response.socket.write('HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\r\n'),
  });
  expect(await probe(server.url)).toMatchObject({ kind: 'failed', cause: 'connection' });
});
