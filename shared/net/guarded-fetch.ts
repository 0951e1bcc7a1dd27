import type { Agent } from 'node:http';
import type { Socket } from 'node:net';
import type { SecureContext } from 'node:tls';
import {
  assertAllowed,
  assertUrlAllowed,
  assertWebUrl,
  literalAddressOf,
  RequestRefusedError,
} from './address-rule.ts';
import { systemDial, systemResolve, trustIn, type Dial, type Resolve } from './dial.ts';
import { exchange, type HttpRequest, newAgentFor } from './exchange.ts';
import type { Reply } from './reply.ts';

export interface GuardedRequest extends HttpRequest {
  redirect?: 'manual';
  /** PEM certificates to trust in place of the public authorities. */
  caBundle?: string;
}

/**
 * Rejects with the socket's own error or a RequestRefusedError. A request other than GET follows only a
 * 307 or 308 within its origin, and gets any other redirect as its reply.
 */
export type GuardedFetch = (url: string | URL, request?: GuardedRequest) => Promise<Reply>;

export interface GuardedNetwork {
  fetch: GuardedFetch;
  /** Ends every connection, with any request that is still on it. */
  close: () => void;
}

export interface NetworkOptions {
  allowPrivate: boolean;
  resolve?: Resolve;
  dial?: Dial;
}

const MAX_REDIRECTS = 5;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

export function createGuardedNetwork(options: NetworkOptions): GuardedNetwork {
  const { allowPrivate, resolve = systemResolve, dial = systemDial } = options;
  const agents = new Map<string, Agent>();
  let isClosed = false;

  async function connect(origin: URL, trust: SecureContext): Promise<Socket> {
    const literal = literalAddressOf(origin);
    const addresses = literal ? [literal] : await resolve(origin.hostname);
    for (const address of addresses) assertAllowed(origin, address, allowPrivate);
    if (isClosed) throw new RequestRefusedError('mcpop is shutting down', 'Nothing.');
    return dial({ origin, addresses, trust });
  }

  // One pool for each bundle, or a connection that one store trusts would serve another.
  function agentFor(url: URL, caBundle: string = ''): Agent {
    const { protocol } = url;
    const known = agents.get(protocol + caBundle);
    if (known) return known;
    const trust = trustIn(caBundle || undefined);
    const agent = newAgentFor(url);
    const createConnection = (
      { host, port }: { host: string; port: number },
      done: (error: Error | null, socket?: Socket) => void,
    ): void => {
      const origin = new URL(`${protocol}//${host.includes(':') ? `[${host}]` : host}:${port}`);
      connect(origin, trust).then((socket) => done(null, socket), done);
    };
    agents.set(protocol + caBundle, Object.assign(agent, { createConnection }));
    return agent;
  }

  return {
    fetch: async (url, request = {}) => follow(new URL(url), request, agentFor, allowPrivate),
    close() {
      isClosed = true;
      for (const agent of agents.values()) agent.destroy();
    },
  };
}

async function follow(
  start: URL,
  request: GuardedRequest,
  agentFor: (url: URL, caBundle?: string) => Agent,
  allowPrivate: boolean,
): Promise<Reply> {
  let { headers } = request;
  let url = start;
  assertWebUrl(url);
  for (let redirects = 0; ; redirects++) {
    // Node would send these as credentials, and a server can put them in a redirect.
    url.username = url.password = '';
    const sent = { ...request, headers: { 'user-agent': 'mcpop', ...headers } };
    const reply = await exchange(url, agentFor(url, request.caBundle), sent);
    const next = request.redirect === 'manual' ? undefined : redirectOf(reply);
    if (!next) return reply;
    reply.discard();
    assertUrlAllowed(next, allowPrivate);
    const leavesOrigin = next.origin !== url.origin;
    const mayFollow = (request.method ?? 'GET') === 'GET' || (reply.status >= 307 && !leavesOrigin);
    if (!mayFollow || redirects === MAX_REDIRECTS) return reply;
    // Any header may be a credential.
    if (leavesOrigin) headers = { accept: headers?.accept ?? '*/*' };
    url = next;
  }
}

function redirectOf(reply: Reply): URL | null {
  const location = REDIRECTS.has(reply.status) ? reply.header('location') : undefined;
  return location === undefined ? null : URL.parse(location, reply.url.href);
}
