import * as z from 'zod';
import type { ProbeResult } from './probe-result.ts';

type Failed = Extract<ProbeResult, { kind: 'failed' }>;

const OUR_SIDE =
  /^(EMFILE|ENFILE|ENOMEM|ENOBUFS|ENETUNREACH|ENETDOWN|EADDRNOTAVAIL|EADDRINUSE|EAFNOSUPPORT|EACCES|EPERM|EAI_MEMORY|EAI_SYSTEM|EBUSY|ERR_INVALID_URL)$/;

const CAUSES: [RegExp, Failed['cause']][] = [
  [/^(ENOTFOUND|ENODATA|EAI_)/, 'dns'],
  [/TIMEOUT$|^ETIMEDOUT$/, 'timeout'],
  [/CERT|^UNABLE_TO_|^INVALID_(CA|PURPOSE)$|^PATH_LENGTH|^HOSTNAME_MISMATCH/, 'certificate'],
  [/^(E[A-Z]+$|HPE_|ERR_(SSL|TLS|SOCKET|STREAM)_|UNSPECIFIED)/, 'connection'],
];

const codedSchema = z.object({ code: z.string(), message: z.string() });
const attemptsSchema = z.object({ errors: z.array(codedSchema) });

/** What an error below HTTP means, or nothing if it is not one. */
export function socketFailure(
  error: unknown,
): Extract<ProbeResult, { kind: 'failed' | 'inconclusive' }> | undefined {
  // With several addresses, having no IPv6 route must not hide that the IPv4 one refused.
  const attempts = attemptsSchema.safeParse(error).data?.errors ?? [];
  const telling =
    attempts.find(({ code }) => !OUR_SIDE.test(code)) ?? attempts[0] ?? codedSchema.safeParse(error).data;
  if (!telling) return undefined;
  const { code, message } = telling;
  const detail = message.includes(code) ? message : `${message} (${code})`;
  if (OUR_SIDE.test(code)) {
    const remedy = 'Check the network and the resource limits of the machine that runs mcpop.';
    return { kind: 'inconclusive', detail: `we could not send the probe: ${detail}`, remedy };
  }
  const cause = CAUSES.find(([pattern]) => pattern.test(code))?.[1];
  return cause && { kind: 'failed', cause, detail };
}
