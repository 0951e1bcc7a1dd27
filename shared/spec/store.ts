import * as z from 'zod';
import { actionsSchema, toolKeySchema } from './actions.ts';
import { authSchema, type oauthSchema } from './auth.ts';
import { apiVersionSchema, idSchema, lineSchema, mapOf, metadataSchema, PROJECT } from './common.ts';
import { durationBetween } from './duration.ts';
import { healthSchema } from './health.ts';
import { urlSchema } from './url.ts';

export { MAX_ENABLED_ACTIONS } from './actions.ts';

// A record holds the spec beside its status, in a Firestore document of 1 MiB at most.
const MAX_SPEC_KIB = 200;

const pointerSchema = z
  .string()
  .max(512)
  .regex(/^(\/([^~]|~[01])*)?$/, 'must be a JSON Pointer, such as /results/0/url')
  .meta({ title: 'JSON Pointer' });

const citationSchema = z.strictObject({
  items: pointerSchema.optional().describe("The list of sources in the tool's result."),
  uri: pointerSchema.describe("A source's link."),
  title: pointerSchema.optional().describe("A source's title."),
  snippet: pointerSchema.optional().describe("A source's excerpt."),
  id: pointerSchema.optional().describe("A source's identifier."),
});

const instantSchema = z.iso
  .datetime({
    offset: true,
    abort: true,
    error:
      'must be a date and time with a UTC offset, such as 2027-03-01T22:00:00+01:00 or 2027-03-01T21:00:00Z',
  })
  .meta({ title: 'time' });

const windowSchema = z
  .strictObject({
    from: instantSchema.describe('Its start, with a UTC offset: `2027-03-01T22:00:00+01:00`.'),
    until: instantSchema.describe('Its end, after `from`.'),
  })
  .refine(({ from, until }) => Date.parse(from) < Date.parse(until), {
    path: ['until'],
    error: 'must be later than from',
  });

const serverSchema = z.strictObject({
  url: urlSchema.describe('Its Streamable HTTP endpoint.'),
  description: z.string().optional().describe('Tells Gemini what the server is for.'),
  instructions: z.string().optional().describe('Tells Gemini how to use the tools.'),
  agentGateway: z.boolean().default(false).describe("Send Gemini's calls through the app's Agent Gateway."),
});

export const storeSpecSchema = z.strictObject({
  project: z
    .string()
    .regex(new RegExp(`^${PROJECT}$`), "must be a project's id, such as acme-prod, or its number")
    .describe('The Google Cloud project, by id or number.'),
  location: z.enum(['global', 'us', 'eu']).default('global').describe("The app's location."),
  app: z
    .string()
    .regex(
      /^[a-z0-9][a-z0-9_-]{0,62}$/,
      "must be the app's id, such as assistant_1712345678901, not its display name or path",
    )
    .describe('The engine id of the Gemini Enterprise app that gets the store.'),
  collectionId: idSchema
    .refine((id) => id !== 'default_collection', "is Google's own collection; choose another id")
    .optional()
    .describe("Google's id for the store. Left out: `metadata.name`. A new one replaces the store."),
  displayName: lineSchema(128)
    .min(1)
    .optional()
    .describe('The name that people see, up to 128 characters. Left out: `metadata.name`.'),
  tag: lineSchema(128)
    .min(1)
    .optional()
    .describe("Google's label for the connector, which cannot change later. Left out: Google derives one."),
  server: serverSchema.describe('The MCP server.'),
  auth: authSchema.default({ type: 'none' }).describe('How users prove who they are to the server.'),
  sensitiveDataPolicy: z
    .string()
    .regex(
      new RegExp(`^projects/${PROJECT}/locations/[a-z][a-z0-9-]{0,62}/contentPolicies/[\\w-]{1,128}$`),
      'must be projects/PROJECT/locations/LOCATION/contentPolicies/ID',
    )
    .optional()
    .describe('A Sensitive Data Protection policy: `projects/P/locations/L/contentPolicies/ID`.'),
  citations: mapOf(toolKeySchema, citationSchema, 101)
    .optional()
    .describe('Tool name to where its results keep their sources. `""` is the default. Up to 101 entries.'),
  actions: actionsSchema.prefault({}).describe('Which tools users get. None is on unless `enable` has it.'),
  health: healthSchema.prefault({}).describe('How the server is probed, and what happens when it is down.'),
  driftInterval: durationBetween('100ms', '7d')
    .default('10m')
    .describe("How often Google's side is compared with the spec, 100ms to 7d."),
  activationTimeout: durationBetween('100ms', '7d')
    .default('10m')
    .describe('How long the store may take to be Ready before an alert, 100ms to 7d.'),
  enabled: z.boolean().default(true).describe('`false` switches the store off.'),
  maintenance: z
    .array(windowSchema)
    .max(100)
    .default([])
    .describe('Up to 100 windows in which the store is off and raises no alerts.'),
  mode: z
    .enum(['manage', 'observe'])
    .default('manage')
    .describe('`observe` reports and alerts, and never writes to Google.'),
  onRemove: z
    .enum(['disable', 'keep', 'delete'])
    .default('disable')
    .describe('When pruned: switch it off and detach it, leave it as it is, or delete it at Google.'),
});

export const storeSchema = z.strictObject({
  apiVersion: apiVersionSchema,
  kind: z.literal('McpStore').describe('A custom MCP data store.'),
  metadata: metadataSchema,
  spec: storeSpecSchema
    .refine(
      (spec) => Buffer.byteLength(JSON.stringify(spec)) <= MAX_SPEC_KIB * 1024,
      `is over the limit of ${MAX_SPEC_KIB} KiB; shorten its texts`,
    )
    .describe('The store as it should be.'),
});

export type Store = z.output<typeof storeSchema>;
export type StoreSpec = z.output<typeof storeSpecSchema>;
export type OAuth = z.output<typeof oauthSchema>;
export type Citation = z.output<typeof citationSchema>;
export type Location = StoreSpec['location'];
