import type { Agent } from 'node:http';
import type { Dispatcher } from 'undici';
import { unlessAborted } from '../net/abort.ts';
import { exchange, newAgentFor } from '../net/exchange.ts';
import { byteLimit } from '../net/reply.ts';
import { SECOND } from '../runtime/clock.ts';
import type { Credentials } from './credentials.ts';
import type { GoogleReply, GoogleRequest, Transport } from './transport.ts';

export const CALL_TIMEOUT_MS = 30 * SECOND;
const MAX_REPLY_BYTES = 32 * 2 ** 20;

type Send = (
  url: URL,
  request: { method: GoogleRequest['method']; headers: Record<string, string>; body?: string },
) => Promise<GoogleReply>;

function direct(): Send {
  const agents: Partial<Record<string, Agent>> = {};
  return async (url, request) => {
    const reply = await exchange(url, (agents[url.protocol] ??= newAgentFor(url)), {
      ...request,
      atMostOnce: request.method !== 'GET',
      timeoutMs: CALL_TIMEOUT_MS,
      meter: byteLimit(MAX_REPLY_BYTES, () => new Error('the reply is too large')),
    });
    return { status: reply.status, retryAfter: reply.header('retry-after'), text: await reply.text() };
  };
}

/** Node 20 has no proxy support of its own. undici follows HTTPS_PROXY and NO_PROXY. */
function proxied(): Send {
  let dispatcher: Dispatcher | undefined;
  return async (url, request) => {
    const { EnvHttpProxyAgent } = await import('undici');
    dispatcher ??= new EnvHttpProxyAgent({ httpProxy: '', maxResponseSize: MAX_REPLY_BYTES });
    const signal = AbortSignal.timeout(CALL_TIMEOUT_MS);
    const pending = dispatcher.request({
      ...request,
      origin: url.origin,
      path: url.pathname + url.search,
      signal,
    });
    // undici heeds the signal only once it has a connection.
    const { statusCode, headers, body } = await unlessAborted(pending, signal);
    return { status: statusCode, retryAfter: headers['retry-after']?.toString(), text: await body.text() };
  };
}

export function createHttpTransport(credentials: Credentials): Transport {
  // A plain http endpoint is a local stand-in, and is never proxied.
  const sendPlain = direct();
  const sendSecure = process.env.https_proxy || process.env.HTTPS_PROXY ? proxied() : sendPlain;
  return async ({ method, url: address, quotaProject, body }) => {
    const url = new URL(address);
    return (url.protocol === 'https:' ? sendSecure : sendPlain)(url, {
      method,
      headers: {
        authorization: `Bearer ${await credentials.accessToken()}`,
        'content-type': 'application/json',
        'user-agent': 'gemini-mcp-operator',
        ...(quotaProject && { 'x-goog-user-project': quotaProject }),
      },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
  };
}
