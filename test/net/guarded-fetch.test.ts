import fc from 'fast-check';
import { RequestRefusedError } from '../../shared/net/address-rule.ts';
import { systemDial } from '../../shared/net/dial.ts';
import { createGuardedNetwork } from '../../shared/net/guarded-fetch.ts';
import { eventually } from '../support/eventually.ts';
import { certificateFor, closeServers, reply, serve, toLoopback } from './loopback.ts';

/** Tries a URL with a dialer that only records, and tells whether the rule let it through. */
async function attempt(url, allowPrivate, resolved = []) {
  const dialed = [];
  const network = createGuardedNetwork({
    allowPrivate,
    resolve: async () => resolved,
    dial: async ({ addresses }) => {
      dialed.push(...addresses);
      throw new Error('recorded');
    },
  });
  const error = await network.fetch(url).catch((thrown) => thrown);
  network.close();
  expect(error instanceof RequestRefusedError).toBe(dialed.length === 0);
  return { dialed, error };
}

const passes = async (...args) => (await attempt(...args)).dialed.length > 0;
const hostOf = (address) => (address.includes(':') ? `[${address}]` : address);

describe('the address rule', () => {
  // Whether each of these passes: https, https with allowPrivate, http, http with allowPrivate.
  const kinds = [
    [[true, true, false, false], '93.184.216.34 2606:4700::1 ::ffff:93.184.216.34 64:ff9b::5db8:d822'],
    [
      [false, true, false, false],
      '10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 240.0.0.1 fd12::1 ::ffff:10.0.0.1 2002:a00:1::',
    ],
    [[false, true, false, true], '127.0.0.1 127.8.8.8 ::1 ::ffff:127.0.0.1'],
    [
      [false, false, false, false],
      `169.254.169.254 169.254.0.1 fe80::1 0.0.0.0 :: 224.0.0.1 255.255.255.255 100.100.100.200 168.63.129.16
       fd00:ec2::254 fd20:ce::254 ::ffff:169.254.169.254 ::a9fe:a9fe ::ffff:0:a9fe:a9fe 64:ff9b::a9fe:a9fe
       64:ff9b:1::a9fe:a9fe 2002:a9fe:a9fe:: 2001::5601:5601 64:ff9b::7f00:1 ::ffff:100.100.100.200`,
    ],
  ];
  const cases = kinds.flatMap(([allowed, addresses]) => addresses.split(/\s+/).map((one) => [one, allowed]));

  test.each(cases)('judges %s alike as a literal and as a resolved name', async (address, allowed) => {
    for (const host of [hostOf(address), 'server.test']) {
      const tries = ['https', 'http'].flatMap((scheme) =>
        [false, true].map((allowPrivate) => passes(`${scheme}://${host}/`, allowPrivate, [address])),
      );
      expect(await Promise.all(tries)).toEqual(allowed);
    }
  });

  test('refuses every spelling of every link-local address', async () => {
    const spelled = fc.integer({ min: 0, max: 0xffff }).chain((low) => {
      const hex = low.toString(16);
      const number = 0xa9fe0000 + low;
      return fc.constantFrom(
        `${number}`,
        `0x${number.toString(16)}`,
        `0251.0376.${low}`,
        `[::ffff:a9fe:${hex}]`,
        `[2002:a9fe:${hex}::1]`,
      );
    });
    await fc.assert(
      fc.asyncProperty(spelled, async (host) => !(await passes(`https://${host}/`, true))),
      { seed: 1 },
    );
  });

  test('refuses a name if any one of its addresses is refused', async () => {
    expect(await passes('https://server.test/', false, ['93.184.216.34', '10.0.0.1'])).toBe(false);
  });

  test('refuses other schemes', async () => {
    expect(await passes('file:///etc/hosts', true)).toBe(false);
  });

  test('names the setting, and not the path, which may be a webhook secret', async () => {
    const { error } = await attempt('https://hooks.test/T0/s3cret', false, ['10.0.0.1']);
    expect(error.message).toBe('hooks.test (10.0.0.1) is a private address');
    expect(error.remedy).toContain('MCPOP_ALLOW_PRIVATE');
  });
});

describe('over real connections', () => {
  let network;
  let strayDials;
  beforeEach(() => {
    strayDials = [];
    network = createGuardedNetwork({
      allowPrivate: true,
      resolve: (name) => (name === 'metadata.test' ? Promise.resolve(['169.254.169.254']) : toLoopback()),
      dial: async (destination) => {
        if (destination.addresses.join() === '127.0.0.1') return systemDial(destination);
        strayDials.push(destination.addresses);
        throw new Error('recorded');
      },
    });
  });
  afterEach(() => (network.close(), closeServers()));

  const redirector = (status, location) =>
    serve(({ path }, response) =>
      path === '/' ? reply(response, status, '', { location }) : reply(response, 200, 'here'),
    );
  const post = { method: 'POST', body: 'key', headers: { authorization: 'Bearer t', 'x-key': 'k' } };

  test('a 307 within the origin keeps the body and headers', async () => {
    const server = await redirector(307, '/next');
    const response = await network.fetch(server.origin, post);
    expect([response.url.href, await response.text()]).toEqual([`${server.origin}/next`, 'here']);
    expect(server.requests[1]).toMatchObject(post);
  });

  test('a POST is not carried to another origin, nor turned into a GET that seems to succeed', async () => {
    const other = await redirector(200, '');
    const servers = [await redirector(307, `${other.origin}/next`), await redirector(302, '/next')];
    const responses = await Promise.all(servers.map(({ origin }) => network.fetch(origin, post)));
    expect(responses.map(({ status }) => status)).toEqual([307, 302]);
    expect(other.requests).toEqual([]);
  });

  test('a GET leaves its headers behind when it changes origin', async () => {
    const other = await redirector(200, '');
    const server = await redirector(302, `${other.origin}/next`);
    expect((await network.fetch(server.origin, { headers: post.headers })).status).toBe(200);
    expect(Object.keys(other.requests[0].headers).sort()).toEqual([
      'accept',
      'connection',
      'host',
      'user-agent',
    ]);
  });

  test.each(['https://169.254.169.254/', 'https://metadata.test/', 'http://10.0.0.1/', 'file:///etc/hosts'])(
    'a redirect to %s is refused',
    async (location) => {
      const server = await redirector(302, location);
      await expect(network.fetch(server.origin)).rejects.toBeInstanceOf(RequestRefusedError);
      expect(strayDials).toEqual([]);
    },
  );

  test("a user name in a redirect's URL is not sent", async () => {
    const other = await redirector(200, '');
    const server = await redirector(302, `http://user:p%zz@127.0.0.1:${other.port}/next`);
    expect((await network.fetch(server.origin)).status).toBe(200);
    expect(other.requests[0].headers.authorization).toBeUndefined();
  });

  test('a redirect loop ends', async () => {
    const server = await redirector(307, '/');
    expect((await network.fetch(server.origin)).status).toBe(307);
    expect(server.requests).toHaveLength(6);
  });

  test('trust in a private CA does not spread to other requests', async () => {
    const tls = await certificateFor(['private.test']);
    const { port } = await serve((_, response) => reply(response, 204), tls);
    const url = `https://private.test:${port}/`;
    expect((await network.fetch(url, { caBundle: tls.cert })).status).toBe(204);
    await expect(network.fetch(url)).rejects.toMatchObject({ code: 'DEPTH_ZERO_SELF_SIGNED_CERT' });
  });

  test.each([
    ['its head', () => {}],
    ['the end of its body', (_, response) => response.write('more to come')],
  ])('a time limit ends a request that waits for %s', async (_, handle) => {
    const server = await serve(handle);
    const reading = network.fetch(server.origin, { timeoutMs: 300 }).then((answer) => answer.text());
    await expect(reading).rejects.toMatchObject({ code: 'ETIMEDOUT' });
    await eventually(() => expect(server.unfinished.size).toBe(0));
  });

  test('a signal ends a request whose name never resolves', async () => {
    const stuck = createGuardedNetwork({ allowPrivate: true, resolve: () => new Promise(() => {}) });
    const request = stuck.fetch('https://server.test/', { signal: AbortSignal.timeout(20) });
    await expect(request).rejects.toMatchObject({ name: 'TimeoutError' });
    stuck.close();
  });
});
