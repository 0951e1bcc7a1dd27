import { setTimeout as sleep } from 'node:timers/promises';
import { type JSONRPCMessage, parseJSONRPCMessage, type Transport } from '@modelcontextprotocol/client';
import { createParser } from 'eventsource-parser';
import type { Reply } from '../net/reply.ts';
import { DAY, SECOND } from '../runtime/clock.ts';
import type { Channel } from './channel.ts';
import { HttpFault, LimitFault, ProtocolFault } from './faults.ts';

const MAX_MESSAGES = 2000;
/** The client answers each of these with a request of its own. */
const MAX_SERVER_REQUESTS = 20;
const MAX_FRUITLESS_RESUMES = 3;
const EVENT_STREAM = 'text/event-stream';
const POST_HEADERS = { 'content-type': 'application/json', accept: `application/json, ${EVENT_STREAM}` };

const typeOf = (reply: Reply): string =>
  reply.header('content-type')?.split(';')[0]?.trim().toLowerCase() ?? '';

const failureOf = (work: Promise<void>): Promise<unknown> => work.catch((error: unknown) => error);

/**
 * Streamable HTTP for the official client, as far as a probe needs it. The SDK's own transport is slowed by
 * its web streams, and gives up neither on a flood of messages nor on an answer that can no longer come.
 */
export class ProbeTransport implements Transport {
  onmessage?: Transport['onmessage'];
  onclose?: Transport['onclose'];
  readonly #channel: Channel;
  readonly #answered = new Set<unknown>();
  #messages = 0;
  #serverRequests = 0;
  #resumeAfterMs = SECOND;

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  async start(): Promise<void> {}

  async close(): Promise<void> {
    this.onclose?.();
  }

  setProtocolVersion(version: string): void {
    this.#channel.setProtocolVersion(version);
  }

  /** The client takes a rejection for the failure of that request. */
  async send(message: JSONRPCMessage): Promise<void> {
    const body = JSON.stringify(message);
    const reply = await this.#channel.send({ method: 'POST', headers: POST_HEADERS, body });
    // Its body means nothing, and is read only so that the connection can be used again.
    if (!('method' in message && 'id' in message)) return void reply.text().catch(() => undefined);

    const isAnswered = (): boolean => this.#answered.has(message.id);
    const type = reply.status === 202 ? undefined : typeOf(reply);
    if (type === EVENT_STREAM) await this.#follow(reply, isAnswered);
    else if (type === 'application/json')
      for (const value of [JSON.parse(await reply.text()) as unknown].flat()) this.#take(value);
    else if (type === 'text/html') throw new ProtocolFault('the reply is a web page');
    else if (type !== undefined) throw new ProtocolFault('the reply is neither JSON nor an event stream');
    if (!isAnswered()) throw new ProtocolFault(`the reply to ${message.method} holds no answer`);
  }

  /** A server that numbers its events may end or lose the stream early, and be asked for the rest. */
  async #follow(first: Reply, isAnswered: () => boolean): Promise<void> {
    let lastId: string | undefined;
    const read = (reply: Reply): Promise<void> => {
      const parser = createParser({
        onRetry: (ms) => (this.#resumeAfterMs = Math.min(ms, DAY)),
        onEvent: ({ id, event = 'message', data }) => {
          lastId = id || lastId;
          if (data && event === 'message') this.#takeEvent(data);
        },
      });
      return reply.read((text) => parser.feed(text));
    };
    let failure = await failureOf(read(first));
    for (let fruitless = 0; lastId && !isAnswered() && fruitless < MAX_FRUITLESS_RESUMES;) {
      const from: string = lastId;
      this.#count();
      await sleep(this.#resumeAfterMs, undefined, { signal: this.#channel.signal });
      const headers = { accept: EVENT_STREAM, 'last-event-id': from };
      failure = await failureOf(this.#channel.send({ headers }).then(read));
      fruitless = lastId === from ? fruitless + 1 : 0;
    }
    // A refusal to resume says only that the answer is lost. A connection that fails says more.
    if (failure && !(failure instanceof HttpFault) && !isAnswered()) throw failure;
  }

  /** A broken event does not spoil the answer that may follow it. */
  #takeEvent(data: string): void {
    if (this.#channel.signal.aborted) return;
    try {
      this.#take(JSON.parse(data));
    } catch {
      this.#count();
    }
  }

  #take(value: unknown): void {
    const message = parseJSONRPCMessage(value);
    if (!('method' in message)) this.#answered.add(message.id);
    else if ('id' in message) this.#serverRequests++;
    this.#count();
    if (!this.#channel.signal.aborted) this.onmessage?.(message);
  }

  #count(): void {
    if (++this.#messages <= MAX_MESSAGES && this.#serverRequests <= MAX_SERVER_REQUESTS) return;
    this.#channel.stop(new LimitFault('the server sent a flood of messages that we did not ask for'));
  }
}
