import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import { listen } from '../../sandbox/http/listen.ts';
import { certificateFor } from '../net/loopback.ts';
import { inWorld } from '../support/world.ts';

function relay(socket, port) {
  const onward = connect(port, '127.0.0.1');
  for (const end of [socket, onward]) end.on('error', () => {});
  socket.pipe(onward).pipe(socket);
}

/** The sandbox behind TLS, and a proxy that answers each CONNECT with `status`. */
async function proxied(world, status) {
  const tls = await certificateFor(['localhost']);
  const front = createTlsServer(tls, (socket) => relay(socket, new URL(world.sandbox.url).port));
  const port = await listen(front);
  const tunnels = [];
  const proxy = createServer().on('connect', ({ url }, socket) => {
    tunnels.push(url);
    socket.write(`HTTP/1.1 ${status} Whatever\r\n\r\n`);
    if (status === 200) relay(socket, port);
    else socket.on('error', () => {}).end();
  });
  world.onClose(() => [front, proxy].forEach((server) => server.close()));
  writeFileSync(join(world.cwd, 'ca.pem'), tls.cert);
  world.write(world.store('orders'));
  const env = {
    HTTPS_PROXY: `http://127.0.0.1:${await listen(proxy)}`,
    NODE_EXTRA_CA_CERTS: 'ca.pem',
    MCPOP_DISCOVERY_ENGINE_ENDPOINT: `https://localhost:${port}`,
  };
  return { env, tunnels, host: `localhost:${port}` };
}

const RUN = ['run', 'specs.yaml', '--once'];

test.concurrent(
  'calls to an https endpoint go through HTTPS_PROXY, on tunnels that are used again',
  inWorld(async (world) => {
    const { env, tunnels, host } = await proxied(world, 200);
    expect((await world.cli(RUN, { env })).code).toBe(0);
    expect(new Set(tunnels)).toEqual(new Set([host]));
    expect(tunnels.length).toBeLessThan(world.sandbox.stats.requests);
  }),
);

test.concurrent(
  'NO_PROXY exempts a host',
  inWorld(async (world) => {
    const { env, tunnels } = await proxied(world, 403);
    expect((await world.cli(RUN, { env: { ...env, NO_PROXY: 'localhost' } })).code).toBe(0);
    expect(tunnels).toEqual([]);
  }),
);

test.concurrent(
  "a proxy's 404 is not taken for Google saying that the store is missing",
  inWorld(async (world) => {
    const { env } = await proxied(world, 404);
    expect(await world.cli(['plan', 'specs.yaml'], { env })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('No answer from Google: Proxy response (404)'),
    });
  }),
);
