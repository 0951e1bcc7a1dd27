import { buildDiscoveryUrls, extractWWWAuthenticateParams } from '@modelcontextprotocol/client';
import * as z from 'zod';
import type { GuardedFetch } from '../net/guarded-fetch.ts';
import { byteLimit, type Reply } from '../net/reply.ts';
import { SECOND } from '../runtime/clock.ts';

const webUrl = z.url({ protocol: /^https?$/ }).max(2048);
const words = z.array(z.string()).optional().catch(undefined);

// Looser than the client's schemas, which refuse a provider for a field that we do not read.
const resourceSchema = z.object({ authorization_servers: z.array(webUrl).min(1), scopes_supported: words });

const providerSchema = z.object({
  authorization_endpoint: webUrl,
  token_endpoint: webUrl,
  scopes_supported: words,
  code_challenge_methods_supported: words,
  token_endpoint_auth_methods_supported: words,
});

export type Provider = z.output<typeof providerSchema>;

export interface Discovery {
  /** The server refused us, as against only publishing metadata. */
  challenged: boolean;
  /** The scopes that the server asks for. */
  scopes: string[];
  provider?: Provider;
}

async function firstDocument<T>(
  fetch: GuardedFetch,
  urls: URL[],
  schema: z.ZodType<T>,
): Promise<T | undefined> {
  const read = async (url: string): Promise<unknown> => {
    const response = await fetch(url, {
      headers: { accept: 'application/json' },
      timeoutMs: 5 * SECOND,
      meter: byteLimit(2 ** 20, () => new Error('the document is too large')),
    });
    const isStream = response.header('content-type')?.includes('event-stream');
    return response.ok && !isStream ? JSON.parse(await response.text()) : response.discard();
  };
  for (const url of new Set(urls.map(String))) {
    const { data } = schema.safeParse(await read(url).catch(() => undefined));
    if (data) return data;
  }
  return undefined;
}

/** RFC 8414 or OpenID Connect metadata. */
export const discoverProvider = (fetch: GuardedFetch, issuer: string): Promise<Provider | undefined> =>
  firstDocument(
    fetch,
    buildDiscoveryUrls(issuer).map(({ url }) => url),
    providerSchema,
  );

/** How to sign in to a server, or nothing if it has no sign-in. `challenge` is its refusal, if it refused. */
export async function discoverOAuth(
  fetch: GuardedFetch,
  serverUrl: string,
  challenge?: Reply,
): Promise<Discovery | undefined> {
  const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(
    new Response(null, { headers: { 'www-authenticate': challenge?.header('www-authenticate') ?? '' } }),
  );
  const { origin, pathname } = new URL(serverUrl);
  const wellKnown = [pathname.replace(/\/$/, ''), ''].map(
    (path) => new URL(`${origin}/.well-known/oauth-protected-resource${path}`),
  );
  const resource = await firstDocument(fetch, [resourceMetadataUrl ?? [], wellKnown].flat(), resourceSchema);
  // Servers of MCP 2025-03-26 have no resource metadata, and are their own provider.
  const issuer = resource?.authorization_servers[0] ?? (challenge && origin);
  if (!issuer) return undefined;
  return {
    challenged: challenge !== undefined,
    scopes: scope?.split(' ').filter(Boolean) ?? resource?.scopes_supported ?? [],
    provider: await discoverProvider(fetch, issuer),
  };
}
