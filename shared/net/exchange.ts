import type { Agent, IncomingMessage } from 'node:http';
import * as http from 'node:http';
import * as https from 'node:https';
import { SECOND } from '../runtime/clock.ts';
import { type Meter, Reply } from './reply.ts';

// Node's own client, since `fetch` and undici take longer to load and warm up than most commands take to run.

/** An idle connection is dropped before the usual server would drop it. */
export const KEEP_ALIVE = { keepAlive: true, timeout: 4 * SECOND };

export interface HttpRequest {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  /** Ends the request, and the reading of its reply, with the signal's reason. */
  signal?: AbortSignal;
  /** For the request and the reading of its reply. */
  timeoutMs?: number;
  meter?: Meter;
}

const hungUp = (): Error => Object.assign(new Error('the connection was closed'), { code: 'ECONNRESET' });

const timedOut = (ms: number): Error =>
  Object.assign(new Error(`timed out after ${ms / SECOND}s`), { code: 'ETIMEDOUT' });

/** One request, with no redirect and no retry. */
export function exchange(url: URL, agent: Agent, request: HttpRequest): Promise<Reply> {
  const { method, headers, body, signal, timeoutMs, meter } = request;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const outgoing = (url.protocol === 'https:' ? https : http).request(url, { agent, method, headers });
    let incoming: IncomingMessage | undefined;
    const fail = (error: Error): void => {
      reject(error);
      (incoming ?? outgoing).destroy(error);
    };
    const onAbort = (): void => fail(signal?.reason as Error);
    signal?.addEventListener('abort', onAbort);
    const timer = timeoutMs && setTimeout(() => fail(timedOut(timeoutMs)), timeoutMs);
    outgoing
      .on('response', (message) => resolve(new Reply((incoming = message), url, meter)))
      .on('error', reject)
      // The proxy agent would pass its proxy's refusal off as the server's reply.
      .on('proxyConnect', ({ statusCode }: { statusCode: number }) => {
        if (statusCode !== 200) fail(new Error(`the proxy answered HTTP ${statusCode}`));
      })
      .on('close', () => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', onAbort);
        if (!incoming) reject(hungUp());
      })
      .end(body);
  });
}
