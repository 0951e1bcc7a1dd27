import type { OAuth, Store } from './store.ts';

/** Something that is valid and likely to go wrong. */
export interface Advice {
  rule: string;
  message: string;
  fix: string;
}

type Rule = (auth: OAuth) => Advice | undefined;

const GOOGLE = /^accounts\.google\.com$/;
const AUTH0 = /\.auth0\.com$/;
const ENTRA = /^login\.(microsoftonline\.(com|us)|windows\.net|microsoft\.com)$|\.ciamlogin\.com$/;
// These have no offline_access scope, and Cognito refuses a request that asks for it.
const NO_OFFLINE_SCOPE = /^(github\.com|gitlab\.com|slack\.com)$|\.amazoncognito\.com$/;
const OPENID_SCOPES = new Set(['openid', 'profile', 'email', 'offline_access']);
const EXPIRES = 'so the store stops working for each user when their first token expires';

const signsInAt = (auth: OAuth, host: RegExp): boolean => host.test(new URL(auth.authorizationUrl).hostname);

const offlineAccess: Rule = (auth) => {
  if (signsInAt(auth, GOOGLE) || signsInAt(auth, NO_OFFLINE_SCOPE)) return undefined;
  if (auth.scopes.some((scope) => /^(offline[_.]access|offline|refresh_token)$/.test(scope)))
    return undefined;
  return {
    rule: 'offline-access',
    message: `Without the offline_access scope most providers give no refresh token, ${EXPIRES}.`,
    fix: 'Add offline_access to spec.auth.scopes.',
  };
};

const googleOfflineAccess: Rule = (auth) => {
  const { access_type: accessType, prompt } = auth.authorizationParams;
  if (!signsInAt(auth, GOOGLE)) return undefined;
  if (accessType === 'offline' && prompt?.split(' ').includes('consent')) return undefined;
  return {
    rule: 'google-offline-access',
    message: `Google is not asked for a refresh token at every sign-in, ${EXPIRES}.`,
    fix: 'Set access_type: offline and prompt: consent in spec.auth.authorizationParams.',
  };
};

const bareEndpoints: Rule = (auth) => {
  const root = `${new URL(auth.authorizationUrl).origin}/`;
  if ([auth.authorizationUrl, auth.tokenUrl].some((url) => new URL(url).href !== root)) return undefined;
  return {
    rule: 'bare-oauth-endpoints',
    message: 'authorizationUrl and tokenUrl are one origin with no path, which looks like the issuer.',
    fix: "Use the authorization_endpoint and token_endpoint of the provider's metadata; mcpop doctor finds them.",
  };
};

const auth0Audience: Rule = (auth) => {
  if (!signsInAt(auth, AUTH0) || auth.authorizationParams.audience) return undefined;
  return {
    rule: 'auth0-audience',
    message:
      'Unless the tenant has a default audience, Auth0 issues an opaque token that the server cannot check.',
    fix: "Set audience in spec.auth.authorizationParams to your API's identifier.",
  };
};

const entraScope: Rule = (auth) => {
  const own = auth.scopes.filter((scope) => !OPENID_SCOPES.has(scope));
  const namesItsResource = own.length > 0 && own.every((scope) => scope.includes('/'));
  if (!signsInAt(auth, ENTRA) || namesItsResource) return undefined;
  return {
    rule: 'entra-bare-scope',
    message:
      'Entra takes a scope that names no resource to mean Microsoft Graph, so the token is not for your server.',
    fix: 'Write the whole scope in spec.auth.scopes, such as api://APPLICATION_ID/access.',
  };
};

const RULES = [offlineAccess, googleOfflineAccess, bareEndpoints, auth0Audience, entraScope];

/** The warnings that need no network. */
export function adviceFor(store: Store): Advice[] {
  const { auth } = store.spec;
  return auth.type === 'oauth' ? RULES.flatMap((rule) => rule(auth) ?? []) : [];
}
