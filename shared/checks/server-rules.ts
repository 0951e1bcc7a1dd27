import { HttpFault } from '../mcp/faults.ts';
import { isCloudRunRefusal, isCloudRunUrl } from '../mcp/google-fronts.ts';
import type { ProbeResult } from '../mcp/probe-result.ts';
import type { Inspection } from '../mcp/probe.ts';
import { probeRouteOf } from '../spec/defaults.ts';
import type { StoreSpec } from '../spec/store.ts';
import { error, note, warning, type Finding } from './finding.ts';

type Failed = Extract<ProbeResult, { kind: 'failed' }>;

const FIXES: Record<Failed['cause'], string> = {
  connection: 'Check that the server runs, on this port, and that the internet can reach it.',
  dns: 'Check the host name, and that it is in public DNS.',
  certificate:
    'Serve a current certificate for this name, with its chain, from a public authority. A private one needs the Agent Gateway.',
  timeout: 'Check the firewall. If it starts slowly, keep one instance warm.',
  notFound: "Use the server's MCP endpoint, which often ends in /mcp.",
  serverError: "Look in the server's log.",
};

/** Gemini reaches these servers by a way that we may not have, so our failure is not its failure. */
export const mayBeOutOfReach = (spec: StoreSpec | undefined): boolean =>
  spec !== undefined && (spec.server.agentGateway || probeRouteOf(spec) !== 'direct');

function challenged(detail: string, spec: StoreSpec | undefined, sentToken: boolean): Finding {
  if (spec?.auth.type === 'none') {
    const refusal = mayBeOutOfReach(spec) ? warning : error;
    return refusal(
      'auth-required',
      `The server wants credentials (${detail}), and the spec has none.`,
      'Add spec.auth. `mcpop init URL` writes it from the metadata.',
    );
  }
  if (sentToken) {
    const fix = 'Check that the token is current and meant for this server.';
    return warning('token-refused', `The server refused health.token (${detail}).`, fix);
  }
  const message = 'The server lists its tools only after a sign-in, so they were not checked.';
  return note('tools-unlisted', message, 'Give the spec a health.token, and apply it.');
}

function failed({ cause, detail }: Failed, spec: StoreSpec | undefined): Finding {
  if (!mayBeOutOfReach(spec) || cause === 'serverError') return error('unreachable', detail, FIXES[cause]);
  const fix = "Run doctor from inside the server's network.";
  return warning('not-checked', `Not reached from here: ${detail}`, fix);
}

/** What the probe's result means for Gemini. */
export function resultFindings(
  result: ProbeResult,
  spec: StoreSpec | undefined,
  sentToken: boolean,
): Finding[] {
  switch (result.kind) {
    case 'listed':
      return [];
    case 'challenged':
      return [challenged(result.detail, spec, sentToken)];
    case 'answered':
      return [
        warning(
          'list-incomplete',
          result.detail,
          "Try again, then look in the server's log. Gemini needs the whole list to load actions.",
        ),
      ];
    case 'misconfigured':
      return [error('misconfigured', result.detail, result.remedy)];
    case 'failed':
      return [failed(result, spec)];
    default:
      return [warning('not-checked', result.detail, result.remedy)];
  }
}

export function redirected(url: string, { finalUrl }: Inspection): Finding[] {
  if (new URL(url).href === new URL(finalUrl).href) return [];
  return [
    warning(
      'redirect',
      `The URL redirects to ${finalUrl}, and Gemini may not follow.`,
      `Use ${finalUrl} as server.url.`,
    ),
  ];
}

export function privateCloudRun({ error: fault }: Inspection): Finding[] {
  if (!(fault instanceof HttpFault) || !isCloudRunRefusal(fault)) return [];
  const grant = 'roles/run.invoker to service-PROJECT_NUMBER@gcp-sa-discoveryengine.iam.gserviceaccount.com';
  if (isCloudRunUrl(fault.reply.url)) {
    const message = 'The Cloud Run service is private, so Gemini needs a grant of its own.';
    return [note('cloud-run-invoker', message, `Grant ${grant}.`)];
  }
  const message =
    'This is a private Cloud Run service behind a custom domain, and Gemini sends its ID token only to *.run.app.';
  return [warning('cloud-run-domain', message, `Use the service's run.app URL, and grant ${grant}.`)];
}

export const wrongPath = (workingUrl: string): Finding =>
  warning('wrong-path', `An MCP server answers at ${workingUrl}`, `Use ${workingUrl} as server.url.`);

export const privateAuthority = error(
  'private-authority',
  'Only health.caBundle makes the certificate trusted, and Gemini does not use that.',
  'Use a public authority, or set server.agentGateway and give the gateway this trust anchor.',
);

export const tokenWithheld = note(
  'token-withheld',
  'No token of ours was sent, because this server or token URL has not been applied.',
  'Run doctor again after `mcpop apply`.',
);

/** Where the endpoint is likely to be, when it is not at `url`. */
export function likelyUrls(url: string): string[] {
  const { pathname, href } = new URL(url);
  const stem = pathname.replace(/\/(sse\/?)?$/, '');
  const paths = [...(stem.endsWith('/mcp') ? [stem, `${stem}/`] : [`${stem}/mcp`]), '/mcp', '/mcp/', '/'];
  const urls = paths.map((path) => Object.assign(new URL(url), { pathname: path }).href);
  return [...new Set(urls)].filter((likely) => likely !== href);
}
