import { worstFirst, type Finding } from '../../shared/checks/finding.ts';
import * as rules from '../../shared/checks/server-rules.ts';
import { staysOnWhenDown, unusedStore } from '../../shared/checks/store-rules.ts';
import { checkToolList, type ToolRow } from '../../shared/checks/tool-list.ts';
import { HttpFault } from '../../shared/mcp/faults.ts';
import { isCloudRunUrl } from '../../shared/mcp/google-fronts.ts';
import { discoverOAuth, type Discovery } from '../../shared/mcp/oauth-discovery.ts';
import type { ProbeResult } from '../../shared/mcp/probe-result.ts';
import type { Inspection } from '../../shared/mcp/probe.ts';
import { RequestRefusedError } from '../../shared/net/address-rule.ts';
import { withPublicAuthorities } from '../../shared/net/dial.ts';
import { type GuardedFetch } from '../../shared/net/guarded-fetch.ts';
import { SECOND } from '../../shared/runtime/clock.ts';
import type { Redactor } from '../../shared/runtime/redactor.ts';
import { toMs } from '../../shared/spec/duration.ts';
import type { Store } from '../../shared/spec/store.ts';
import type { Instruments } from './instruments.ts';
import { signInFindings } from './sign-in.ts';

export interface Subject {
  url: string;
  store?: Store;
  /** Only for a store that may be sent our tokens. */
  inspectWithTokens?: () => Promise<Inspection>;
}

export interface Report {
  store?: string;
  url: string;
  /** `refused`: our own address rule kept us from looking. */
  verdict: 'unusable' | 'refused' | 'unknown' | 'usable';
  findings: Finding[];
  tools: ToolRow[];
}

export interface Examination {
  report: Report;
  inspection: Inspection;
  discovery?: Discovery;
}

const DEFAULT_TIMEOUT_MS = 15 * SECOND;

const speaksMcp = ({ kind }: ProbeResult): boolean => kind === 'listed' || kind === 'challenged';

async function pathFindings(
  url: string,
  caBundle: string | undefined,
  { result }: Inspection,
  { inspect }: Instruments,
): Promise<Finding[]> {
  if (result.kind !== 'misconfigured' && !(result.kind === 'failed' && result.cause === 'notFound'))
    return [];
  const tries = await Promise.all(
    rules.likelyUrls(url).map((likely) => inspect({ url: likely, caBundle, timeoutMs: 5 * SECOND })),
  );
  const working = tries.find((tried) => speaksMcp(tried.result));
  return working ? [rules.wrongPath(working.finalUrl)] : [];
}

async function authorityFindings(
  { url, store }: Subject,
  { result }: Inspection,
  { inspect }: Instruments,
): Promise<Finding[]> {
  if (!store?.spec.health.caBundle || store.spec.server.agentGateway || !speaksMcp(result)) return [];
  const { result: asGemini } = await inspect({ url, timeoutMs: DEFAULT_TIMEOUT_MS });
  return asGemini.kind === 'failed' && asGemini.cause === 'certificate' ? [rules.privateAuthority] : [];
}

function verdictOf(
  findings: Finding[],
  { result, error }: Inspection,
  store: Store | undefined,
): Report['verdict'] {
  if (findings.some(({ severity }) => severity === 'error')) return 'unusable';
  if (error instanceof RequestRefusedError && !rules.mayBeOutOfReach(store?.spec)) return 'refused';
  const expected =
    result.kind === 'listed' || (result.kind === 'challenged' && store?.spec.auth.type !== 'none');
  return expected ? 'usable' : 'unknown';
}

function cleaned(finding: Finding, redactor: Redactor): Finding {
  const { message, fix, tool, path } = finding;
  return {
    ...finding,
    message: redactor.clean(message, 600),
    fix: redactor.clean(fix, 600),
    tool: tool && redactor.clean(tool),
    path: path && redactor.clean(path),
  };
}

/** Gathers what the rules need from one live server, and runs them. */
export async function examine(subject: Subject, instruments: Instruments): Promise<Examination> {
  const { url, store, inspectWithTokens } = subject;
  const spec = store?.spec;
  const caBundle = spec?.health.caBundle;
  const timeoutMs = spec ? toMs(spec.health.timeout) : DEFAULT_TIMEOUT_MS;
  const inspection = await (inspectWithTokens?.() ?? instruments.inspect({ url, caBundle, timeoutMs }));
  const { result, error, rawTools } = inspection;

  const fetch: GuardedFetch = (to, request) =>
    instruments.network.fetch(to, { ...request, caBundle: caBundle && withPublicAuthorities(caBundle) });
  const challenge = result.kind === 'challenged' && error instanceof HttpFault ? error.reply : undefined;
  const discovery = speaksMcp(result) ? await discoverOAuth(fetch, url, challenge) : undefined;
  const list =
    result.kind === 'listed' ? checkToolList(result.tools, rawTools, spec) : { rows: [], findings: [] };
  const ofCloudRun = rules.privateCloudRun(inspection);
  const lackedToken =
    !inspectWithTokens &&
    (spec?.health.token !== undefined || (ofCloudRun.length > 0 && isCloudRunUrl(new URL(url))));

  const findings = [
    ...rules.resultFindings(
      result,
      spec,
      inspectWithTokens !== undefined && spec?.health.token !== undefined,
    ),
    ...(await pathFindings(url, caBundle, inspection, instruments)),
    ...(await authorityFindings(subject, inspection, instruments)),
    ...rules.redirected(url, inspection),
    ...ofCloudRun,
    ...(lackedToken ? [rules.tokenWithheld] : []),
    ...(await signInFindings(fetch, discovery, store)),
    ...(spec ? [...unusedStore(spec), ...staysOnWhenDown(spec)] : []),
    ...list.findings,
  ];
  const report = {
    store: store?.metadata.name,
    url,
    verdict: verdictOf(findings, inspection, store),
    findings: worstFirst(findings).map((finding) => cleaned(finding, instruments.redactor)),
    tools: list.rows,
  };
  return { report, inspection, discovery };
}
