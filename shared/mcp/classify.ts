import { ProtocolError } from '@modelcontextprotocol/client';
import { RequestRefusedError } from '../net/address-rule.ts';
import { messageOf } from '../runtime/errors.ts';
import { HttpFault, LimitFault, TimeoutFault, TokenFault } from './faults.ts';
import { isCloudRunRefusal, isIapRefusal } from './google-fronts.ts';
import type { ProbeResult } from './probe-result.ts';
import type { Stage } from './session.ts';
import { socketFailure } from './socket-failure.ts';

/** Its text is still as the server sent it. */
export type Failure = Exclude<ProbeResult, { kind: 'listed' | 'unmonitored' }>;

const NO_HANDSHAKE =
  /unsupported protocol version|protocol version is not supported|method not found|"code": ?-32(601|022)/i;

const misconfigured = (detail: string, remedy: string): Failure => ({
  kind: 'misconfigured',
  detail,
  remedy,
});

export const LEGACY_SSE = misconfigured(
  'the server speaks the legacy SSE transport, which Gemini refuses',
  'Serve Streamable HTTP, and set server.url to that endpoint (often /mcp).',
);

const notMcp = (why: string): Failure =>
  misconfigured(
    `the URL does not answer as an MCP server: ${why}`,
    "Set server.url to the server's Streamable HTTP endpoint. `mcpop doctor` tries the usual paths.",
  );

const noHandshake = (why: string): Failure =>
  misconfigured(
    `the server is alive but refuses our initialize request, so Gemini probably cannot use it: ${why}`,
    'Have the server accept MCP 2025-11-25 or earlier as well.',
  );

function summaryOf({ status, reply, body }: HttpFault): string {
  const said = reply.header('content-type')?.includes('html') ? '' : body.trim();
  return said ? `HTTP ${status}: ${said}` : `HTTP ${status}`;
}

function redirected({ status, reply }: HttpFault): Failure {
  const to = URL.parse(reply.header('location') ?? '', reply.url.href) ?? reply.url;
  return misconfigured(
    `HTTP ${status} redirects to ${to.origin}${to.pathname}, where an MCP request cannot follow`,
    'Set server.url to the final https URL of the MCP endpoint, or remove the redirect.',
  );
}

/** The refusals that mean the same at any stage of a session. */
function refusalOf(fault: HttpFault): Failure | undefined {
  if (isIapRefusal(fault)) {
    return misconfigured(
      "Identity-Aware Proxy is in front of the server, and it refuses Gemini's opaque tokens",
      'Take the MCP path out from behind the proxy, and use OAuth in the server or Cloud Run IAM.',
    );
  }
  if (isCloudRunRefusal(fault)) {
    return {
      kind: 'inconclusive',
      detail: `Cloud Run refused our probe with HTTP ${fault.status}, which says nothing about Gemini's access`,
      remedy: "Grant roles/run.invoker on the service to mcpop's service account, and use its run.app URL.",
    };
  }
  if (fault.status === 421 || (fault.status === 403 && /invalid host/i.test(fault.body))) {
    return misconfigured(
      `the server does not accept its own host name (HTTP ${fault.status})`,
      `Add ${fault.reply.url.host} to the server's allowed hosts (its DNS rebinding protection).`,
    );
  }
  const challenged = fault.status === 401 || fault.status === 403;
  return challenged ? { kind: 'challenged', detail: summaryOf(fault) } : undefined;
}

function handshakeFailure(fault: HttpFault): Failure {
  const { status } = fault;
  const detail = summaryOf(fault);
  if (status < 400) return redirected(fault);
  if (status >= 500) return { kind: 'failed', cause: 'serverError', detail };
  if (status === 429) return { kind: 'answered', detail };
  if (status === 408) return { kind: 'failed', cause: 'timeout', detail };
  if (NO_HANDSHAKE.test(fault.body)) return noHandshake(detail);
  return status === 404 || status === 410 ? { kind: 'failed', cause: 'notFound', detail } : notMcp(detail);
}

function protocolFailure(error: unknown): Failure {
  const said = messageOf(error);
  const code = error instanceof ProtocolError ? error.code : undefined;
  if (NO_HANDSHAKE.test(`${said} "code":${code}`)) return noHandshake(said);
  if (code !== undefined) return { kind: 'answered', detail: `initialize failed: ${said}` };
  return notMcp(reasonOf(error));
}

/** A parser quotes a few characters of its input, which could be a part of a secret. */
function reasonOf(error: unknown): string {
  if (error instanceof HttpFault) return summaryOf(error);
  const unparsed = /^(SyntaxError|\$?ZodError)\b/.test(String((error as Error | undefined)?.name));
  return unparsed ? 'the reply is not JSON-RPC' : messageOf(error);
}

function outrightFailure(error: unknown): Failure | undefined {
  if (error instanceof TimeoutFault) return { kind: 'failed', cause: 'timeout', detail: error.message };
  return error instanceof HttpFault ? refusalOf(error) : socketFailure(error);
}

/** What an error from a session says about the server. */
export function classify(error: unknown, stage: Stage): Failure {
  if (error instanceof RequestRefusedError) {
    return { kind: 'inconclusive', detail: `not probed: ${error.message}`, remedy: error.remedy };
  }
  if (error instanceof TokenFault) {
    return { kind: 'inconclusive', detail: error.message, remedy: 'Check health.token in the spec.' };
  }
  const outright = outrightFailure(error);
  // A server that has just given us a page is not down.
  if (outright && !(outright.kind === 'failed' && stage === 'paging')) return outright;
  if (stage !== 'connecting')
    return { kind: 'answered', detail: `no complete tool list: ${reasonOf(error)}` };
  if (error instanceof LimitFault) return { kind: 'answered', detail: error.message };
  return error instanceof HttpFault ? handshakeFailure(error) : protocolFailure(error);
}
