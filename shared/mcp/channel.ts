import { setMaxListeners } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { GuardedFetch, GuardedRequest } from '../net/guarded-fetch.ts';
import { byteLimit, type Reply } from '../net/reply.ts';
import { SECOND } from '../runtime/clock.ts';
import { HttpFault, LimitFault } from './faults.ts';

const MAX_MEBIBYTES = 16;
const ERROR_CHARACTERS = 64 * 1024;
/** For the small requests after a probe, which must work when its own time is up. */
const GRACE_MS = 2 * SECOND;
const ENDPOINT_EVENT = /^event: ?endpoint\r?$/m;

const startOf = (reply: Reply): Promise<string> =>
  reply.start(
    AbortSignal.timeout(SECOND),
    (text) => text.length > ERROR_CHARACTERS || ENDPOINT_EVENT.test(text),
  );

/** The HTTP under one MCP session: it adds the credentials, counts the bytes and remembers the session. */
export class Channel {
  /** Where the last reply came from, after redirects. */
  finalUrl: string;
  readonly #url: string;
  readonly #send: GuardedFetch;
  readonly #credentials: Record<string, string>;
  readonly #stopping = new AbortController();
  readonly #session: Record<string, string> = {};
  readonly #meter = byteLimit(MAX_MEBIBYTES * 2 ** 20, () => {
    const fault = new LimitFault(`the server sent more than ${MAX_MEBIBYTES} MiB`);
    this.stop(fault);
    return fault;
  });

  constructor(url: string, send: GuardedFetch, credentials: Record<string, string>) {
    this.#url = url;
    this.finalUrl = url;
    this.#send = send;
    this.#credentials = credentials;
    setMaxListeners(0, this.signal);
  }

  get signal(): AbortSignal {
    return this.#stopping.signal;
  }

  /** Ends every request that is under way. The first reason given is the one that counts. */
  stop(reason: unknown): void {
    this.#stopping.abort(reason);
  }

  /** Every later request names it. */
  setProtocolVersion(version: string): void {
    this.#session['mcp-protocol-version'] = version;
  }

  /** Rejects with an HttpFault unless the reply is a success. */
  async send({ method, headers, body }: Pick<GuardedRequest, 'method' | 'headers' | 'body'>): Promise<Reply> {
    // Lets the last reply give its connection back, so that a session needs only one.
    await nextTurn();
    const reply = await this.#send(this.#url, {
      method,
      body,
      headers: { ...headers, ...this.#session, ...this.#credentials },
      signal: this.signal,
      meter: this.#meter,
    });
    this.finalUrl = reply.url.href;
    const sessionId = reply.header('mcp-session-id');
    if (sessionId) this.#session['mcp-session-id'] ??= sessionId;
    if (!reply.ok) throw new HttpFault(reply, await startOf(reply));
    return reply;
  }

  async endSession(): Promise<void> {
    if (!this.#session['mcp-session-id']) return;
    await nextTurn();
    (await this.#sendLate({ method: 'DELETE' }, this.#session))?.discard();
  }

  /** The transport before Streamable HTTP opens with an `endpoint` event. */
  async speaksLegacySse(): Promise<boolean> {
    const reply = await this.#sendLate({ redirect: 'manual' }, { accept: 'text/event-stream' });
    return reply !== undefined && ENDPOINT_EVENT.test(await startOf(reply));
  }

  #sendLate(request: GuardedRequest, headers: Record<string, string>): Promise<Reply | undefined> {
    return this.#send(this.finalUrl, {
      ...request,
      headers: { ...headers, ...this.#credentials },
      timeoutMs: GRACE_MS,
    }).catch(() => undefined);
  }
}
