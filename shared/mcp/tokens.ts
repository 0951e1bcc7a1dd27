import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import { withPublicAuthorities } from '../net/dial.ts';
import type { GuardedFetch } from '../net/guarded-fetch.ts';
import { byteLimit } from '../net/reply.ts';
import { MINUTE, SECOND } from '../runtime/clock.ts';
import { digestOf } from '../runtime/digest.ts';
import { parseJson } from '../runtime/json.ts';
import type { Redactor } from '../runtime/redactor.ts';
import type { ProbeTarget } from './probe-result.ts';

export type Grant = Extract<ProbeTarget['credential'], { tokenUrl: string }>;

const TOKEN_TIMEOUT_MS = 10 * SECOND;

const tokenSchema = z.object({
  access_token: z.string().min(1),
  expires_in: z.coerce.number().positive().catch(300),
});

/** The description is left out: it is free text from a service that holds the secret. */
const refusalSchema = z.object({ error: z.string() });

const formEncoded = (text: string): string => new URLSearchParams({ _: text }).toString().slice(2);

/** Access tokens from the client credentials grant, shared between probes until they near their expiry. */
export class TokenCache {
  readonly #tokens = new LRUCache<string, Promise<string>>({ max: 10_000, ttl: MINUTE });
  readonly #fetch: GuardedFetch;
  readonly #redactor: Redactor;

  constructor(fetch: GuardedFetch, redactor: Redactor) {
    this.#fetch = fetch;
    this.#redactor = redactor;
  }

  tokenFor(grant: Grant, caBundle: string | undefined): Promise<string> {
    const key = digestOf(grant);
    const known = this.#tokens.get(key);
    if (known) return known;
    const pending = this.#obtain(grant, caBundle).then(
      ({ access_token: token, expires_in: seconds }) => {
        const lifetime = seconds * SECOND;
        this.#tokens.set(key, Promise.resolve(token), {
          ttl: Math.ceil(Math.max(lifetime - MINUTE, lifetime / 2)),
        });
        return token;
      },
      (error: unknown) => {
        this.forget(grant);
        throw error;
      },
    );
    this.#tokens.set(key, pending);
    return pending;
  }

  forget(grant: Grant): void {
    this.#tokens.delete(digestOf(grant));
  }

  async #obtain(grant: Grant, caBundle: string | undefined): Promise<z.output<typeof tokenSchema>> {
    const { tokenUrl, clientId, clientSecret, scopes } = grant;
    const basic = btoa(`${formEncoded(clientId)}:${formEncoded(clientSecret)}`);
    this.#redactor.learn(clientSecret);
    this.#redactor.learn(basic);
    const form = { grant_type: 'client_credentials', ...(scopes.length > 0 && { scope: scopes.join(' ') }) };
    const signal = AbortSignal.timeout(TOKEN_TIMEOUT_MS);
    const post = async (
      fields: Record<string, string>,
      headers = {},
    ): Promise<{ status: number; json: unknown }> => {
      const response = await this.#fetch(tokenUrl, {
        method: 'POST',
        headers: {
          'content-type': 'application/x-www-form-urlencoded',
          accept: 'application/json',
          ...headers,
        },
        body: new URLSearchParams(fields).toString(),
        signal,
        caBundle: caBundle && withPublicAuthorities(caBundle),
        meter: byteLimit(2 ** 20, () => new Error('the reply is too large')),
      });
      return { status: response.status, json: parseJson(await response.text().catch(() => '')) };
    };

    let reply = await post(form, { authorization: `Basic ${basic}` });
    // Providers must take HTTP Basic, but many tie each client to one method.
    if (reply.status === 400 || reply.status === 401) {
      reply = await post({ ...form, client_id: clientId, client_secret: clientSecret });
    }
    const { data } = tokenSchema.safeParse(reply.json);
    if (reply.status === 200 && data) return data;
    throw new Error(
      `HTTP ${reply.status}, ${refusalSchema.safeParse(reply.json).data?.error ?? 'no access token'}`,
    );
  }
}
