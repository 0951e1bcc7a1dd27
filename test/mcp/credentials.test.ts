import { certificateFor, reply, serve } from '../net/loopback.ts';
import { eventually } from '../support/eventually.ts';
import { closeAll, probe, proberWith, saying } from './probing.ts';
import { scriptedServer, tool } from './scripted-server.ts';

afterEach(closeAll);

const sent = (server, header) => [...new Set(server.requests.map(({ headers }) => headers[header]))];

describe('a bearer token', () => {
  const credential = { token: 's3cret-token\n' };

  test('goes with every request, without the newline that its file ended in', async () => {
    const server = await scriptedServer();
    await probe(server.url, { credential });
    expect(sent(server, 'authorization')).toEqual(['Bearer s3cret-token']);
  });

  test('is not in the result when the server echoes it', async () => {
    const refusing = await serve(({ headers }, response) =>
      reply(response, 401, `bad ${headers.authorization}`),
    );
    const listing = await scriptedServer({
      tools: [tool('s3cret-token'), tool('a', { description: 'For s3cret-token' })],
    });
    expect((await probe(refusing.origin, { credential })).detail).toBe('HTTP 401: bad Bearer [redacted]');
    expect((await probe(listing.url, { credential })).tools).toMatchObject([
      { description: 'For [redacted]' },
    ]);
  });

  test('does not follow a redirect to another origin', async () => {
    const other = await scriptedServer();
    const server = await serve((_, response) => reply(response, 307, '', { location: other.url }));
    expect(await probe(server.origin, { credential })).toMatchObject(saying('misconfigured', other.url));
    expect(other.requests).toEqual([]);
  });

  test('that no header can carry is our fault', async () => {
    const result = await probe((await scriptedServer()).url, { credential: { token: 'two\r\nlines' } });
    expect(result).toMatchObject(saying('inconclusive', 'header'));
  });
});

describe('client credentials', () => {
  const basic = `Basic ${btoa('probe:p%3Ass+word')}`;
  async function issuer(handle) {
    const server = await serve((request, response) => handle(request, response, server.requests.length));
    const credential = {
      tokenUrl: server.origin,
      clientId: 'probe',
      clientSecret: 'p:ss word',
      scopes: ['a', 'b'],
    };
    return { ...server, target: { credential } };
  }
  const issuing = (seconds) => (_, response, count) =>
    reply(response, 200, { access_token: `token-${count}`, expires_in: seconds });

  test('buy one token for many probes', async () => {
    const [server, idp, prober] = [await scriptedServer(), await issuer(issuing(3600)), proberWith()];
    await Promise.all([1, 2, 3].map(() => prober(server.url, idp.target)));
    await prober(server.url, idp.target);
    expect(idp.requests).toMatchObject([
      { body: 'grant_type=client_credentials&scope=a+b', headers: { authorization: basic } },
    ]);
    expect(sent(server, 'authorization')).toEqual(['Bearer token-1']);
  });

  test('buy another near its expiry', async () => {
    const [server, idp, prober] = [await scriptedServer(), await issuer(issuing(0.2)), proberWith()];
    await eventually(async () => {
      await prober(server.url, idp.target);
      expect(sent(server, 'authorization')).toContain('Bearer token-2');
    });
  });

  test('buy another when the server refuses the one we hold', async () => {
    const server = await scriptedServer({
      before: ({ headers }, response) =>
        headers.authorization === 'Bearer token-1' && reply(response, 401, 'token-1'),
    });
    const [idp, prober] = [await issuer(issuing(3600)), proberWith()];
    expect(await prober(server.url, idp.target)).toEqual({
      kind: 'challenged',
      detail: 'HTTP 401: [redacted]',
    });
    expect((await prober(server.url, idp.target)).kind).toBe('listed');
  });

  test('go in the body for a provider that refuses HTTP Basic', async () => {
    const idp = await issuer((request, response) =>
      request.body.includes('client_secret=p%3Ass+word')
        ? issuing(60)(request, response, 1)
        : reply(response, 401),
    );
    expect((await probe((await scriptedServer()).url, idp.target)).kind).toBe('listed');
  });

  test.each([
    [
      'echoes them',
      (_, response) => reply(response, 403, { error: `${basic} p:ss word` }),
      'Basic [redacted] [redacted]',
    ],
    ['is down', (_, response) => reply(response, 503), 'HTTP 503'],
    ['drops the connection', (_, response) => response.destroy(), 'hang up'],
    ['hangs', () => {}, 'timeout'],
  ])('prove nothing about the server when the provider %s', async (_, handle, words) => {
    const [server, idp] = [await scriptedServer(), await issuer(handle)];
    expect(await probe(server.url, { ...idp.target, timeoutMs: 6000 })).toMatchObject(
      saying('inconclusive', words),
    );
    expect(server.requests).toEqual([]);
  });
});

describe('a Cloud Run ID token', () => {
  const hosts = ['orders.run.app', 'orders.run.app.test', 'notrun.app'];
  async function probeAs(host, idTokenFor) {
    const tls = await certificateFor(hosts);
    const server = await scriptedServer({ tls });
    const target = { caBundle: tls.cert, credential: { token: 'access' } };
    const { kind } = await proberWith({ idTokenFor })(`https://${host}:${server.port}/mcp`, target);
    expect([kind, sent(server, 'authorization')]).toEqual(['listed', ['Bearer access']]);
    return sent(server, 'x-serverless-authorization');
  }
  const minted = async (audience) => `id-for-${audience}`;

  test('goes to run.app, for that origin, beside the access token', async () => {
    expect(await probeAs(hosts[0], minted)).toEqual([
      expect.stringMatching(/^Bearer id-for-https:\/\/orders\.run\.app:\d+$/),
    ]);
  });

  test.each(hosts.slice(1))('does not go to %s', async (host) => {
    expect(await probeAs(host, minted)).toEqual([undefined]);
  });

  test('is done without when none can be had', async () => {
    expect(await probeAs(hosts[0], () => Promise.reject(new Error('no identity')))).toEqual([undefined]);
  });
});
