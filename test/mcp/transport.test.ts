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
  ['is refused', ({ response }) => reply(response, 405), 'HTTP 405'],
  ['never brings the answer', ({ response }) => openStream(response).end(), 'no answer'],
])('resuming ends when it %s', async (_, GET, words) => {
  const server = await scriptedServer({ 'tools/list': primed, GET });
  expect(await probe(server.url)).toMatchObject(saying('answered', words));
  expect(server.requests.length).toBeLessThan(10);
});

test('a switch of protocols is a failure, and no hang', async () => {
  const server = await scriptedServer({
    initialize: ({ response }) =>
      response.socket.write('HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\r\n'),
  });
  expect(await probe(server.url)).toMatchObject({ kind: 'failed', cause: 'connection' });
});
