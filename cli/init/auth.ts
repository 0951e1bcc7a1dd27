import { REDIRECT_URI } from '../../shared/checks/oauth-rules.ts';
import type { Discovery } from '../../shared/mcp/oauth-discovery.ts';
import { UserError } from '../../shared/runtime/errors.ts';
import { adviceFor } from '../../shared/spec/advice.ts';
import type { OAuth, Store, StoreSpec } from '../../shared/spec/store.ts';

/** Given by a person. They come before what the server publishes. */
export interface OAuthUrls {
  authorizationUrl?: string;
  tokenUrl?: string;
}

export const OAUTH_COMMENT = `Check that these URLs are your provider's: the client secret goes to tokenUrl.
Register a client there with the redirect URI ${REDIRECT_URI}
and add clientId and clientSecret: { secretManager: projects/PROJECT/secrets/NAME }`;

export function authFrom(discovery: Discovery | undefined, given: OAuthUrls): OAuth | undefined {
  if (!discovery && !given.authorizationUrl && !given.tokenUrl) return undefined;
  if (given.authorizationUrl && !URL.canParse(given.authorizationUrl))
    throw new UserError('No spec written: --authorization-url must be a whole URL that starts with https://');
  const provider = discovery?.provider;
  const authorization = URL.parse(given.authorizationUrl ?? provider?.authorization_endpoint ?? '');
  const tokenUrl = given.tokenUrl ?? provider?.token_endpoint;
  if (!authorization || !tokenUrl) {
    throw new UserError(
      'No spec written: the OAuth URLs could not be discovered. Give both --authorization-url and --token-url.',
    );
  }
  return {
    type: 'oauth',
    authorizationUrl: authorization.origin + authorization.pathname,
    authorizationParams: Object.fromEntries(authorization.searchParams),
    tokenUrl,
    scopes: discovery?.scopes ?? [],
    pkce: provider?.code_challenge_methods_supported?.includes('S256') ?? false,
    basicAuth: provider?.token_endpoint_auth_methods_supported?.includes('client_secret_basic') ?? true,
  };
}

/** Asks for a refresh token in the way that the provider knows. */
export function withOfflineAccess(store: Store, discovery: Discovery | undefined): StoreSpec {
  const { spec } = store;
  if (spec.auth.type !== 'oauth') return spec;
  const auth = { ...spec.auth };
  const advised = adviceFor(store).map(({ rule }) => rule);
  const takesScope = discovery?.provider?.scopes_supported?.includes('offline_access') ?? true;
  if (advised.includes('offline-access') && takesScope) auth.scopes = [...auth.scopes, 'offline_access'];
  if (advised.includes('google-offline-access'))
    auth.authorizationParams = { ...auth.authorizationParams, access_type: 'offline', prompt: 'consent' };
  return { ...spec, auth };
}
