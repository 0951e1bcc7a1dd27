import { once } from 'node:events';
import { createServer as createHttp2Server, createSecureServer } from 'node:http2';
import { createServer } from 'node:net';
import { grpc } from 'google-gax';
import { generate } from 'selfsigned';
import { openPubSubBus } from '../../shared/bus/pubsub.ts';
import { openFirestoreState } from '../../shared/state/firestore.ts';
import { freePort } from '../support/child-server.ts';
import { folderWith } from '../support/cli.ts';
import { key, put } from './contract.ts';
import { startScript } from './process.ts';

const { ABORTED, ALREADY_EXISTS, NOT_FOUND, OK, PERMISSION_DENIED, UNAVAILABLE } = grpc.status;
const cleanups = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanups.push(() => void server.close());
  server.on('connection', (socket) => cleanups.push(() => void socket.destroy()));
  return server.address().port;
}

function answer(stream, status, message) {
  const outcome = { 'grpc-status': status, 'grpc-message': encodeURIComponent(message) };
  stream.resume().on('end', () => {
    stream.respond({ ':status': 200, 'content-type': 'application/grpc', ...outcome }, { endStream: true });
  });
}

/** A gRPC server that ends each call with the next of `statuses`. */
const answering = (statuses, message = 'as planned') =>
  listen(createHttp2Server().on('stream', (stream) => answer(stream, statuses.shift(), message)));

function openAt(port, accessToken) {
  process.env.FIRESTORE_EMULATOR_HOST = process.env.PUBSUB_EMULATOR_HOST = `127.0.0.1:${port}`;
  const state = openFirestoreState({ project: 'acme', database: '(default)', accessToken });
  const bus = openPubSubBus({ project: 'acme', accessToken });
  cleanups.push(() => Promise.all([state.close(), bus.close()]));
  return { state, bus };
}

test('every call gives up on a server that refuses connections or never answers', async () => {
  const ports = [
    await freePort(),
    await listen(createServer((socket) => socket.resume().on('error', () => {}))),
  ];
  const calls = ports.flatMap((port) => {
    const { state, bus } = openAt(port);
    return [
      state.read([key('a')]),
      state.list('things'),
      state.commit([put('a')]),
      bus.publish('mcpop-sweep', [{}]),
    ];
  });
  for (const { reason } of await Promise.allSettled(calls)) {
    expect(String(reason)).toMatch(
      /^UserError: (Firestore|Pub\/Sub).* project acme: .*(UNAVAILABLE|DEADLINE)/,
    );
  }
});

test('a read is tried again after a passing fault', async () => {
  const { state } = openAt(await answering([UNAVAILABLE, UNAVAILABLE, OK]));
  expect(await state.read([key('a')])).toEqual([undefined]);
});

test('a commit whose first try may have landed is never reported as not committed', async () => {
  const { state } = openAt(await answering([UNAVAILABLE, ALREADY_EXISTS, ABORTED, ALREADY_EXISTS, OK]));
  await expect(state.commit([put('a')])).rejects.toThrow(/may have been written/);
  expect(await state.commit([put('a')])).toEqual({ committed: false });
});

test('a missing database is an error, not a lost race', async () => {
  const { state } = openAt(await answering([NOT_FOUND, NOT_FOUND], 'no such database'));
  await expect(state.commit([put('a')])).rejects.toThrow(/no such database/);
});

test('a refusal is not tried again, and does not repeat the token', async () => {
  const { state } = openAt(await answering([PERMISSION_DENIED, OK], 'bad ya29.secret'), 'ya29.secret');
  await expect(state.list('things')).rejects.toThrow(/PERMISSION_DENIED: bad \[redacted\]$/);
});

describe('with default credentials that cannot be read', () => {
  const env = { GOOGLE_APPLICATION_CREDENTIALS: '/no/such/key.json' };

  test('an emulator works, as nothing looks for them', async () => {
    const { done } = startScript(
      `import { openFirestoreState } from './state/firestore.js';
       const state = openFirestoreState({ project: 'acme', database: '(default)' });
       console.log(JSON.stringify(await state.list('things')));
       await state.close();`,
      { ...env, FIRESTORE_EMULATOR_HOST: `127.0.0.1:${await answering([OK])}` },
    );
    expect(await done).toMatchObject({ code: 0, lines: ['[]'] });
  });

  /** One call over TLS, as to Google, but to a server here. */
  async function callOverTls(accessToken) {
    const { cert, private: privateKey } = await generate([{ name: 'commonName', value: 'localhost' }], {
      algorithm: 'sha256',
      keyType: 'ec',
      extensions: [{ name: 'subjectAltName', altNames: [{ type: 2, value: 'localhost' }] }],
    });
    const server = createSecureServer({ cert, key: privateKey });
    const seen = [];
    server.on('stream', (stream, headers) => {
      seen.push(headers.authorization);
      answer(stream, PERMISSION_DENIED, 'no');
    });
    const address = { servicePath: 'localhost', port: await listen(server) };
    const { done } = startScript(
      `import firestore from '@google-cloud/firestore';
       import { CloudClient } from './google/cloud-client.js';
       const cloud = new CloudClient({
         ...${JSON.stringify({ name: 'Firestore', emulatorSetting: 'UNSET', accessToken })},
         create: (options) => new firestore.v1.FirestoreClient({ ...options, ...${JSON.stringify(address)} }),
       });
       await cloud.call((client, options) => client.commit({}, options)).catch((error) => console.log(String(error)));
       await cloud.close();`,
      { ...env, GRPC_DEFAULT_SSL_ROOTS_FILE_PATH: `${folderWith({ 'ca.pem': cert })}/ca.pem` },
    );
    return { ...(await done), seen };
  }

  test('an access token is sent in their place', async () => {
    expect(await callOverTls('ya29.token')).toMatchObject({ code: 0, seen: ['Bearer ya29.token'] });
  });

  test('a call with no token names the cause, and does not crash the process', async () => {
    const lines = [expect.stringMatching(/^UserError: Firestore.*key\.json/)];
    expect(await callOverTls()).toMatchObject({ code: 0, lines, seen: [] });
  });
});
