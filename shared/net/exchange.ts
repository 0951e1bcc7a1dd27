import * as http from 'node:http';
import * as https from 'node:https';
import { urlToHttpOptions } from 'node:url';
import { SECOND } from '../runtime/clock.ts';
import { wholeTurn } from '../runtime/turn.ts';
import { type Meter, Reply } from './reply.ts';

// Node's own client, since `fetch` and undici take longer to load and warm up than most commands take to run.

export interface HttpRequest {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  /** Ends the request, and the reading of its reply, with the signal's reason. */
  signal?: AbortSignal;
  /** For the request and the reading of its reply. */
  timeoutMs?: number;
  meter?: Meter;
  /** It would do harm if it arrived twice. */
  atMostOnce?: boolean;
}

/** The request went out on a pooled connection that the server had closed, or closed just then. */
class StaleConnection extends Error {}

const clientFor = ({ protocol }: URL): typeof http | typeof https => (protocol === 'https:' ? https : http);

/** An idle connection is dropped before the usual server would drop it. */
export const newAgentFor = (url: URL): http.Agent =>
  new (clientFor(url).Agent)({ keepAlive: true, timeout: 4 * SECOND });

const socketError = (code: string, message: string): Error => Object.assign(new Error(message), { code });

function sendOnce(url: URL, agent: http.Agent, request: HttpRequest, startedAt: number): Promise<Reply> {
  const { method, headers, body, signal, timeoutMs, meter, atMostOnce } = request;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const outgoing = clientFor(url).request(url, { agent, method, headers });
    let incoming: http.IncomingMessage | undefined;
    const fail = (error: Error): void => {
      reject(error);
      (incoming ?? outgoing).destroy(error);
    };
    const onAbort = (): void => fail(signal?.reason as Error);
    signal?.addEventListener('abort', onAbort);
    const timer =
      timeoutMs &&
      setTimeout(
        () => fail(socketError('ETIMEDOUT', `timed out after ${timeoutMs / SECOND}s`)),
        Math.max(1, startedAt + timeoutMs - performance.now()),
      );
    outgoing
      .on('response', (message) => resolve(new Reply((incoming = message), url, meter)))
      .on('error', (error: NodeJS.ErrnoException) => {
        const isStale = outgoing.reusedSocket && (error.code === 'ECONNRESET' || error.code === 'EPIPE');
        reject(isStale && !atMostOnce ? new StaleConnection() : error);
      })
      .on('close', () => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', onAbort);
        if (!incoming) reject(socketError('ECONNRESET', 'the connection was closed'));
      })
      .end(body);
  });
}

function dropIdleConnections(agent: http.Agent, url: URL): void {
  const { hostname, port } = urlToHttpOptions(url);
  const origin = `${hostname}:${port ?? (url.protocol === 'https:' ? 443 : 80)}:`;
  for (const [pool, sockets = []] of Object.entries(agent.freeSockets))
    if (pool.startsWith(origin)) for (const socket of sockets) socket.destroy();
}

/** One request, with no redirect. It is sent again, on a new connection, only if a pooled one proves dead. */
export async function exchange(url: URL, agent: http.Agent, request: HttpRequest): Promise<Reply> {
  const startedAt = performance.now();
  // Lets the pool hear of the connections that were closed while we were busy.
  if (request.atMostOnce) await wholeTurn();
  try {
    return await sendOnce(url, agent, request, startedAt);
  } catch (error) {
    if (!(error instanceof StaleConnection)) throw error;
    dropIdleConnections(agent, url);
    return sendOnce(url, agent, { ...request, atMostOnce: true }, startedAt);
  }
}
