import type { Provider } from '../mcp/oauth-discovery.ts';
import type { OAuth } from '../spec/store.ts';
import { note, warning, type Finding } from './finding.ts';

export const REDIRECT_URI = 'https://vertexaisearch.cloud.google.com/oauth-redirect';

type Rule = (auth: OAuth, provider: Provider) => Finding | undefined;

const withoutQuery = (url: string): string => new URL(url).origin + new URL(url).pathname;

const endpoints: Rule = (auth, { authorization_endpoint: authorization, token_endpoint: token }) => {
  const same =
    withoutQuery(auth.authorizationUrl) === withoutQuery(authorization) &&
    withoutQuery(auth.tokenUrl) === withoutQuery(token);
  if (same) return undefined;
  const fix = `The metadata gives authorizationUrl: ${withoutQuery(authorization)} and tokenUrl: ${token}`;
  return warning('oauth-endpoints', "The spec's OAuth URLs are not the ones in the published metadata.", fix);
};

const pkce: Rule = (auth, { code_challenge_methods_supported: methods }) => {
  if (!methods || methods.includes('S256') === auth.pkce) return undefined;
  const message = auth.pkce
    ? "The spec uses PKCE, and the provider's metadata does not offer S256."
    : 'The provider offers PKCE and may insist on it, but the spec has it off.';
  return warning('pkce', message, `Set spec.auth.pkce: ${!auth.pkce}.`);
};

const clientAuthentication: Rule = ({ basicAuth }, { token_endpoint_auth_methods_supported: methods }) => {
  const used = basicAuth ? 'client_secret_basic' : 'client_secret_post';
  if (!methods || methods.includes(used)) return undefined;
  // A provider that lists neither method would not take HTTP Basic either.
  if (!basicAuth && !methods.includes('client_secret_basic')) return undefined;
  const message = `The provider's metadata lacks ${used}, which the spec uses.`;
  return warning('basic-auth', message, `Set spec.auth.basicAuth: ${!basicAuth}.`);
};

export const providerFindings = (auth: OAuth, provider: Provider): Finding[] =>
  [endpoints, pkce, clientAuthentication].flatMap((rule) => rule(auth, provider) ?? []);

/** `policies` are the Cross-Origin-Opener-Policy headers on the way to the sign-in page. */
export function openerPolicy(policies: readonly string[]): Finding[] {
  if (!policies.some((policy) => /^same-origin\s*(;|$)/.test(policy))) return [];
  const message =
    "The sign-in page sends Cross-Origin-Opener-Policy: same-origin, which cuts Gemini's popup off from its opener.";
  return [warning('opener-policy', message, 'Send unsafe-none, or no such header, on the sign-in pages.')];
}

export const redirectUri = note(
  'redirect-uri',
  'Gemini needs its own OAuth client at the provider.',
  `Register the redirect URI ${REDIRECT_URI}`,
);

export const oauthNotInSpec = warning(
  'oauth-not-in-spec',
  'The server lists its tools to anyone but publishes OAuth metadata, so calls may need a sign-in that the spec lacks.',
  'Add spec.auth. `mcpop init URL` writes it from the metadata.',
);

/** For a server that has no spec yet. */
export function oauthSetUp(provider: Provider | undefined): Finding {
  if (!provider) {
    const message =
      'The server wants credentials and publishes no OAuth metadata. Gemini can send no API key.';
    return warning('no-oauth-metadata', message, 'Get the authorization and token URLs from its owner.');
  }
  const message = `Users sign in at ${provider.authorization_endpoint}, and tokens come from ${provider.token_endpoint}`;
  return note(
    'oauth',
    message,
    '`mcpop init URL` writes these into a spec, with offline_access so that tokens can be refreshed.',
  );
}
