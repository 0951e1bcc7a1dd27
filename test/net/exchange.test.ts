import { setImmediate as nextTurn } from 'node:timers/promises';
import { exchange, newAgentFor } from '../../shared/net/exchange.ts';
import { closeServers, reply, serve } from './loopback.ts';

afterEach(closeServers);

/** A server that has answered once, and a way to ask again on the connection that is kept. */
async function warm(handle) {
  const sockets = [];
  const server = await serve((request, response) => {
    sockets.push(response.socket);
    if (sockets.length === 1) reply(response, 200);
    else handle(response, sockets);
  });
  const url = new URL(server.origin);
  const agent = newAgentFor(url);
  const send = async (request) => (await exchange(url, agent, { method: 'POST', ...request })).text();
  await send({});
  await nextTurn();
  return { send, sockets };
}

const dropsKeptConnection = (response, [first]) =>
  response.socket === first ? response.destroy() : reply(response, 200, 'again');

test('a request that a kept connection drops is sent again on a new one', async () => {
  const { send } = await warm(dropsKeptConnection);
  expect(await send({})).toBe('again');
});

test('it is sent again only once', async () => {
  const { send, sockets } = await warm((response) => response.destroy());
  await expect(send({})).rejects.toMatchObject({ code: 'ECONNRESET' });
  expect(sockets).toHaveLength(3);
});

test('a write that may have arrived is not sent again', async () => {
  const { send, sockets } = await warm(dropsKeptConnection);
  await expect(send({ atMostOnce: true })).rejects.toMatchObject({ code: 'ECONNRESET' });
  expect(sockets).toHaveLength(2);
});

test('a write avoids a connection that was closed while we were busy', async () => {
  const { send, sockets } = await warm((response) => reply(response, 200, 'written'));
  sockets[0].destroy();
  expect(await send({ atMostOnce: true })).toBe('written');
});
