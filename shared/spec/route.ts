import * as z from 'zod';
import { apiVersionSchema, labelsSchema, metadataSchema } from './common.ts';
import { secretRefSchema } from './secret-ref.ts';

const filter = {
  match: labelsSchema.default({}).describe('Take only the alerts of stores that have all of these labels.'),
  minSeverity: z.enum(['warning', 'critical']).default('warning').describe('The mildest alert to take.'),
};

const url = secretRefSchema.describe('The webhook URL. Whoever has it can post, so it is a secret.');

export const routeSpecSchema = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('webhook').describe('Posts each alert as JSON.'),
    url,
    signingKey: secretRefSchema
      .optional()
      .describe('A Standard Webhooks key (`whsec_` and base64) that signs each request.'),
    ...filter,
  }),
  z.strictObject({ type: z.literal('slack').describe('Posts to a Slack incoming webhook.'), url, ...filter }),
  z.strictObject({ type: z.literal('googleChat').describe('Posts to a Google Chat space.'), url, ...filter }),
  z.strictObject({
    type: z.literal('pagerDuty').describe('Triggers and resolves PagerDuty incidents.'),
    routingKey: secretRefSchema.describe('The key of an Events API v2 integration.'),
    url: secretRefSchema.optional().describe('Replaces the US events endpoint, as an EU account needs.'),
    ...filter,
  }),
]);

export const routeSchema = z.strictObject({
  apiVersion: apiVersionSchema,
  kind: z.literal('AlertRoute').describe('A destination for alerts.'),
  metadata: metadataSchema,
  spec: routeSpecSchema.describe('Where alerts go, and which.'),
});

export type Route = z.output<typeof routeSchema>;
export type RouteSpec = z.output<typeof routeSpecSchema>;
