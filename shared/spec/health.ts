import * as z from 'zod';
import { clientCredentialsSchema } from './auth.ts';
import { durationBetween } from './duration.ts';
import { NOT_A_REFERENCE, secretRefSchema } from './secret-ref.ts';

const caBundleSchema = z
  .string()
  .max(128 * 1024)
  .refine((pem) => !pem.includes('PRIVATE KEY-----'), {
    error: 'holds a private key; give certificates only. If a real key was committed, replace it',
    abort: true,
  })
  .refine(
    (pem) => /^-----BEGIN CERTIFICATE-----\r?\n[A-Za-z0-9+/=\s]+\n-----END CERTIFICATE-----/m.test(pem),
    'must be the PEM certificates themselves, not a path. Use a | block, which keeps their line breaks',
  );

export const healthSchema = z.strictObject({
  interval: durationBetween('100ms', '1d').default('60s').describe('Time between probes, 100ms to 1d.'),
  timeout: durationBetween('100ms', '30s').default('15s').describe('Time allowed for a probe, 100ms to 30s.'),
  failAfter: durationBetween('0s', '1d')
    .default('20s')
    .describe('How long probes must fail, three in a row at least, before the server is Down. Up to 1d.'),
  recoverAfter: durationBetween('0s', '1d')
    .default('60s')
    .describe('How long the server must stay well before the store comes back. Up to 1d.'),
  detachAfter: z
    .union([z.literal('never'), durationBetween('0s', '30d')], {
      error: 'must be never, or a duration with a unit, such as 15m',
    })
    .default('15m')
    .describe('How long a store is off for health before it also leaves its app. Up to 30d.'),
  onDown: z
    .enum(['switchOff', 'alert'])
    .optional()
    .describe('What Down leads to. Left out: `switchOff`, or `alert` when probing through Gemini.'),
  via: z
    .enum(['direct', 'gemini', 'none'])
    .optional()
    .describe('How to probe. Left out: `direct`, or `gemini` behind a gateway.'),
  caBundle: caBundleSchema.optional().describe('Certificates for the probe to trust, as inline PEM.'),
  token: z
    .union([secretRefSchema, clientCredentialsSchema], {
      error: `${NOT_A_REFERENCE}. It may also be {tokenUrl, clientId, clientSecret}`,
    })
    .optional()
    .describe("A bearer token, or a way to get one, so that the probe can list an OAuth server's tools."),
});
