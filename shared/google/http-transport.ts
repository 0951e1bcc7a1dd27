import { setMaxListeners } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { getProxyForUrl } from 'proxy-from-env';
import { exchange, KEEP_ALIVE } from '../net/exchange.ts';
import { byteLimit } from '../net/reply.ts';
import { SECOND } from '../runtime/clock.ts';
import type { Credentials } from './credentials.ts';
import type { Transport } from './transport.ts';

export const CALL_TIMEOUT_MS = 30 * SECOND;
const MAX_REPLY_MEBIBYTES = 32;

/** A plain http endpoint is a local stand-in, and is never proxied. */
async function agentFor(url: URL, closing: AbortSignal): Promise<http.Agent> {
  if (url.protocol === 'http:') return new http.Agent(KEEP_ALIVE);
  const proxy = getProxyForUrl(url.href);
  if (!/^https?:/i.test(proxy)) return new https.Agent(KEEP_ALIVE);
  const { HttpsProxyAgent } = await import('https-proxy-agent');
  setMaxListeners(0, closing);
  return new HttpsProxyAgent(proxy, { ...KEEP_ALIVE, signal: closing });
}

/** `closing` drops the tunnels that a proxy never finished, which would keep the process alive. */
export function createHttpTransport(credentials: Credentials, closing: AbortSignal): Transport {
  const agents = new Map<string, Promise<http.Agent>>();
  return async ({ method, url: address, quotaProject, body }) => {
    const url = new URL(address);
    const agent = agents.get(url.origin) ?? agentFor(url, closing);
    agents.set(url.origin, agent);
    const reply = await exchange(url, await agent, {
      method,
      headers: {
        authorization: `Bearer ${await credentials.accessToken()}`,
        'content-type': 'application/json',
        'user-agent': 'gemini-mcp-operator',
        ...(quotaProject && { 'x-goog-user-project': quotaProject }),
      },
      body: body === undefined ? undefined : JSON.stringify(body),
      timeoutMs: CALL_TIMEOUT_MS,
      meter: byteLimit(
        MAX_REPLY_MEBIBYTES * 2 ** 20,
        () => new Error(`the reply is over ${MAX_REPLY_MEBIBYTES} MiB`),
      ),
    });
    return { status: reply.status, retryAfter: reply.header('retry-after'), text: await reply.text() };
  };
}
