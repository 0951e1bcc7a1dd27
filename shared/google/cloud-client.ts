import { setTimeout as sleep } from 'node:timers/promises';
import { type CallOptions, type ClientOptions, googleAuthLibrary, grpc } from 'google-gax';
import * as z from 'zod';
import { SECOND } from '../runtime/clock.ts';
import { messageOf, UserError } from '../runtime/errors.ts';
import { Redactor } from '../runtime/redactor.ts';

const TIME_LIMIT = 20 * SECOND;
const { ABORTED, INTERNAL, RESOURCE_EXHAUSTED, UNAVAILABLE } = grpc.status;
const TRANSIENT = [ABORTED, INTERNAL, RESOURCE_EXHAUSTED, UNAVAILABLE];

interface GeneratedClient {
  initialize(): Promise<unknown>;
  close(): Promise<void>;
}

export interface CloudService<Client> {
  /** What an error calls it. */
  name: string;
  emulatorSetting: string;
  accessToken: string | undefined;
  create(options: ClientOptions): Client;
}

const statusSchema = z.object({ code: z.enum(grpc.status) });
export const hasStatus = (error: unknown, statuses: readonly grpc.status[]): boolean =>
  statuses.some((status) => status === statusSchema.safeParse(error).data?.code);

function signedWith(token: string): ClientOptions {
  const authClient = new googleAuthLibrary.OAuth2Client();
  authClient.setCredentials({ access_token: token });
  return { authClient };
}

function optionsFor({ emulatorSetting, accessToken }: CloudService<unknown>): ClientOptions {
  const emulator = process.env[emulatorSetting]?.trim();
  if (!emulator) return accessToken ? signedWith(accessToken) : {};

  const { host, port } = /^(?<host>[^/\s]+):(?<port>\d+)$/.exec(emulator)?.groups ?? {};
  if (!host) throw new UserError(`${emulatorSetting} must be HOST:PORT`);
  // Given no credentials the library goes looking for some, even for a channel that cannot carry them.
  const unsent = signedWith('unused');
  return { ...unsent, servicePath: host, port: Number(port), sslCreds: grpc.credentials.createInsecure() };
}

/**
 * One of Google's generated gRPC clients, with one deadline over all the tries of a call. The handwritten
 * clients on top of them take no deadline, and retry in layers for minutes.
 */
export class CloudClient<Client extends GeneratedClient> {
  readonly #service: CloudService<Client>;
  readonly #options: ClientOptions;
  readonly #redactor = new Redactor();
  #connection: Promise<Client> | undefined;

  constructor(service: CloudService<Client>) {
    this.#service = service;
    this.#options = {
      ...optionsFor(service),
      // Selects the stream handling that obeys `retry: null`.
      gaxServerStreamingRetries: true,
      'grpc.max_reconnect_backoff_ms': 2 * SECOND,
    };
    if (service.accessToken) this.#redactor.learn(service.accessToken);
  }

  async call<Result>(attempt: (client: Client, options: CallOptions) => Promise<Result>): Promise<Result> {
    const deadline = Date.now() + TIME_LIMIT;
    for (let backoff = 100; ; backoff *= 2) {
      try {
        const client = await this.#connect();
        return await attempt(client, { timeout: Math.max(1, deadline - Date.now()), retry: null });
      } catch (error) {
        if (!hasStatus(error, TRANSIENT) || Date.now() + backoff + SECOND > deadline) {
          throw new UserError(`${this.#service.name}: ${this.#redactor.clean(messageOf(error), 600)}`);
        }
        await sleep(backoff * (0.5 + Math.random() / 2));
      }
    }
  }

  async close(): Promise<void> {
    const client = await this.#connection?.catch(() => undefined);
    await client?.close();
  }

  // A call on a client that failed to find credentials raises a rejection that nobody can catch, and the
  // client never looks again. So each is started before its first call, and dropped if that fails.
  #connect(): Promise<Client> {
    if (this.#connection) return this.#connection;
    const client = this.#service.create(this.#options);
    this.#connection = client.initialize().then(
      () => client,
      (error: unknown) => {
        this.#connection = undefined;
        throw error;
      },
    );
    return this.#connection;
  }
}
