import prettyMs from 'pretty-ms';
import type { GuardedFetch, GuardedNetwork } from '../net/guarded-fetch.ts';
import type { Redactor } from '../runtime/redactor.ts';
import { Channel } from './channel.ts';
import { classify, LEGACY_SSE, type Failure } from './classify.ts';
import { tokensFor, type TokenSources } from './credentials.ts';
import { HttpFault, TimeoutFault } from './faults.ts';
import type { Prober, ProbeResult, ProbeTarget, Tool } from './probe-result.ts';
import { listTools } from './session.ts';
import { TokenCache } from './tokens.ts';
import { summarizeTools } from './tools.ts';

export interface ProberOptions {
  network: GuardedNetwork;
  redactor: Redactor;
  idTokenFor: (audience: string) => Promise<string>;
}

/** A probe's result with the evidence behind it. Only `result` has been cleared of secrets. */
export interface Inspection {
  result: ProbeResult;
  finalUrl: string;
  rawTools: unknown[];
  error?: unknown;
}

/** Never rejects. */
export type Inspector = (target: ProbeTarget) => Promise<Inspection>;

function cleaned(failure: Failure, redactor: Redactor): Failure {
  const detail = redactor.clean(failure.detail);
  return 'remedy' in failure
    ? { ...failure, detail, remedy: redactor.clean(failure.remedy) }
    : { ...failure, detail };
}

/** Names and descriptions are stored and shown, and a server can echo our token in them too. */
const withoutToken = (tools: Tool[], token: string): Tool[] =>
  tools
    .filter(({ name }) => !name.includes(token))
    .map((tool) => ({ ...tool, description: tool.description.replaceAll(token, '[redacted]') }));

async function inspect(target: ProbeTarget, fetch: GuardedFetch, sources: TokenSources): Promise<Inspection> {
  const { url, timeoutMs, caBundle } = target;
  const deadline = performance.now() + timeoutMs;
  const tokens = await tokensFor(target, sources);
  const headers = Object.fromEntries(tokens.map(([header, token]) => [header, `Bearer ${token}`]));
  const channel = new Channel(url, (to, request) => fetch(to, { ...request, caBundle }), headers);
  const timer = setTimeout(
    () => channel.stop(new TimeoutFault(`no complete answer within ${prettyMs(timeoutMs)}`)),
    Math.max(1, deadline - performance.now()),
  );
  const listing = await listTools(channel).finally(() => clearTimeout(timer));
  const { finalUrl } = channel;
  if ('rawTools' in listing) {
    const tools = tokens.reduce(
      (rest, [, token]) => withoutToken(rest, token),
      summarizeTools(listing.rawTools),
    );
    return { result: { kind: 'listed', tools }, finalUrl, ...listing };
  }
  const refusal = listing.error instanceof HttpFault ? listing.error : undefined;
  const refusesPost = listing.stage === 'connecting' && [400, 404, 405].includes(refusal?.status ?? 0);
  const failure =
    refusesPost && (await channel.speaksLegacySse()) ? LEGACY_SSE : classify(listing.error, listing.stage);
  return { result: cleaned(failure, sources.redactor), finalUrl, rawTools: [], error: listing.error };
}

export function createInspector({ network, redactor, idTokenFor }: ProberOptions): Inspector {
  const sources = { tokens: new TokenCache(network.fetch, redactor), redactor, idTokenFor };
  return async (target) => {
    const inspection = await inspect(target, network.fetch, sources).catch((error: unknown) => ({
      result: cleaned(classify(error, 'connecting'), redactor),
      finalUrl: target.url,
      rawTools: [],
      error,
    }));
    const { credential } = target;
    // A token can be revoked before it expires.
    if (inspection.result.kind === 'challenged' && credential && 'tokenUrl' in credential) {
      sources.tokens.forget(credential);
    }
    return inspection;
  };
}

export function createProber(options: ProberOptions): Prober {
  const inspector = createInspector(options);
  return async (target) => (await inspector(target)).result;
}
