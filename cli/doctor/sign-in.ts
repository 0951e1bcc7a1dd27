import { type Finding, warning, warningOf } from '../../shared/checks/finding.ts';
import {
  oauthNotInSpec,
  oauthSetUp,
  openerPolicy,
  providerFindings,
  REDIRECT_URI,
  redirectUri,
} from '../../shared/checks/oauth-rules.ts';
import { discoverProvider, type Discovery } from '../../shared/mcp/oauth-discovery.ts';
import type { GuardedFetch } from '../../shared/net/guarded-fetch.ts';
import type { Reply } from '../../shared/net/reply.ts';
import { SECOND } from '../../shared/runtime/clock.ts';
import { adviceFor } from '../../shared/spec/advice.ts';
import type { OAuth, Store } from '../../shared/spec/store.ts';

const MAX_HOPS = 6;

/** The address that Gemini's popup opens. */
function signInUrl(auth: OAuth): URL {
  const query = new URLSearchParams({
    response_type: 'code',
    redirect_uri: REDIRECT_URI,
    scope: auth.scopes.join(' '),
    ...(auth.clientId && { client_id: auth.clientId }),
    ...auth.authorizationParams,
  });
  return new URL(`${auth.authorizationUrl}?${query.toString()}`);
}

/** Hop by hop, since the header takes effect on a redirect too. Gemini's own page is never asked. */
async function openerFindings(fetch: GuardedFetch, start: URL): Promise<Finding[]> {
  const policies: string[] = [];
  const signal = AbortSignal.timeout(5 * SECOND);
  let url: URL | null = start;
  while (url && !url.href.startsWith(REDIRECT_URI) && policies.length < MAX_HOPS) {
    const response: Reply | undefined = await fetch(url, {
      headers: { accept: 'text/html' },
      redirect: 'manual',
      signal,
    }).catch(() => undefined);
    if (!response) break;
    response.discard();
    policies.push(response.header('cross-origin-opener-policy') ?? '');
    const location = response.header('location');
    url = location ? URL.parse(location, url.href) : null;
  }
  if (policies.length > 0) return openerPolicy(policies);
  return [
    warning(
      'sign-in-unreachable',
      `The sign-in page at ${start.origin} could not be fetched from here.`,
      "Check the URL. Users' browsers must reach it.",
    ),
  ];
}

/** The OAuth findings for a server, with or without a spec. */
export async function signInFindings(
  fetch: GuardedFetch,
  discovery: Discovery | undefined,
  store: Store | undefined,
): Promise<Finding[]> {
  const auth = store?.spec.auth;
  if (store && auth?.type === 'oauth') {
    const provider =
      discovery?.provider ?? (await discoverProvider(fetch, new URL(auth.authorizationUrl).origin));
    return [
      ...adviceFor(store).map(warningOf),
      ...(provider ? providerFindings(auth, provider) : []),
      ...(await openerFindings(fetch, signInUrl(auth))),
      redirectUri,
    ];
  }
  if (!discovery) return [];
  if (store) return discovery.challenged ? [] : [oauthNotInSpec];
  const { provider } = discovery;
  const ofPage = provider ? await openerFindings(fetch, new URL(provider.authorization_endpoint)) : [];
  return [oauthSetUp(provider), ...ofPage, redirectUri];
}
