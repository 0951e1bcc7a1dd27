import type { ProbeResult } from '../mcp/probe-result.ts';
import type { Verdict } from '../records/memory.ts';

export interface Reading {
  verdict: Verdict;
  detail: string;
  remedy: string;
}

/** What one probe means by itself. A failure counts here only for a URL that has never answered. */
export function readingOf(result: ProbeResult, usesOAuth: boolean): Reading {
  switch (result.kind) {
    case 'listed':
      return { verdict: 'Healthy', detail: '', remedy: '' };
    case 'challenged':
      return usesOAuth
        ? { verdict: 'Reachable', detail: result.detail, remedy: '' }
        : {
            verdict: 'Misconfigured',
            detail: `The server asks for credentials, and the spec has no auth (${result.detail})`,
            remedy: 'Add `auth` to the spec, or open the server to Gemini.',
          };
    case 'answered':
      return { verdict: 'Reachable', detail: result.detail, remedy: "See the server's logs." };
    case 'misconfigured':
      return { ...result, verdict: 'Misconfigured' };
    case 'inconclusive':
      return { ...result, verdict: 'Unknown' };
    case 'unmonitored':
      return { ...result, verdict: 'Unmonitored' };
    case 'failed':
      if (result.cause === 'notFound')
        return {
          verdict: 'Misconfigured',
          detail: result.detail,
          remedy: 'Correct the path of server.url; `mcpop doctor` looks for one that works.',
        };
      if (result.cause === 'certificate')
        return {
          verdict: 'Misconfigured',
          detail: result.detail,
          remedy: 'Serve a publicly trusted certificate, or set health.caBundle.',
        };
      return {
        verdict: 'Unknown',
        detail: `The operator has never reached this URL (${result.detail})`,
        remedy: 'Check server.url, and that health.via names a route that can reach it.',
      };
  }
}

export const isWell = (result: ProbeResult, usesOAuth: boolean): boolean =>
  result.kind === 'listed' || (result.kind === 'challenged' && usesOAuth);
