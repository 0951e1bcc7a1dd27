import type { IncomingMessage } from 'node:http';
import { StringDecoder } from 'node:string_decoder';
import { unlessAborted } from './abort.ts';

/** Told the size of each piece of a body before it is read. It throws to end the reply. */
export type Meter = (bytes: number) => void;

/** A meter that throws `refusal()` once more than `maxBytes` have passed it. */
export function byteLimit(maxBytes: number, refusal: () => Error): Meter {
  let total = 0;
  return (bytes) => {
    total += bytes;
    if (total > maxBytes) throw refusal();
  };
}

/** An HTTP reply whose body is still to be read, once, or discarded. */
export class Reply {
  readonly url: URL;
  readonly status: number;
  readonly ok: boolean;
  readonly #message: IncomingMessage;
  readonly #meter: Meter | undefined;
  #isDiscarded = false;

  constructor(message: IncomingMessage, url: URL, meter: Meter | undefined) {
    this.url = url;
    this.status = message.statusCode ?? 0;
    this.ok = this.status >= 200 && this.status < 300;
    this.#message = message;
    this.#meter = meter;
    // A body that nobody reads can still fail.
    message.on('error', () => undefined);
  }

  /** `name` is in lower case. */
  header(name: string): string | undefined {
    return this.#message.headers[name]?.toString();
  }

  /** Hands the body to `take` as it arrives. It is cut off if `take` throws. */
  read(take: (text: string) => void): Promise<void> {
    const message = this.#message;
    const decoder = new StringDecoder();
    let isStart = true;
    const onBytes = (bytes: Buffer): void => {
      if (message.errored) return;
      try {
        this.#meter?.(bytes.length);
        const text = decoder.write(bytes);
        take(isStart ? text.replace(/^\uFEFF/, '') : text);
        isStart &&= text === '';
      } catch (error) {
        message.destroy(error as Error);
      }
    };
    return new Promise((resolve, reject) => {
      if (message.errored) reject(message.errored);
      if (this.#isDiscarded) resolve();
      else message.on('data', onBytes).on('error', reject).on('end', resolve);
    });
  }

  async text(): Promise<string> {
    let text = '';
    await this.read((more) => (text += more));
    return text;
  }

  /** What arrives before the body ends or fails, `signal` fires, or `isEnough` says so. */
  async start(signal: AbortSignal, isEnough: (text: string) => boolean): Promise<string> {
    let text = '';
    const reading = this.read((more) => {
      if (isEnough((text += more))) throw new Error('enough');
    });
    await unlessAborted(reading, signal).catch(() => this.discard());
    return text;
  }

  /** The body then reads as empty. The connection is kept for another request if the whole body is already here. */
  discard(): void {
    this.#isDiscarded = true;
    if (this.#message.complete) this.#message.resume();
    else this.#message.destroy();
  }
}
