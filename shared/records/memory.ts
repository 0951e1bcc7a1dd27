import * as z from 'zod';
import { failureSchema } from '../google/failure.ts';

// What the operator must remember about a store, because Google and the server cannot tell it again.

const names = z.array(z.string()).default([]);
const time = z.number();

/** A connector that is ours, or that we have asked for. */
const ownedSchema = z.object({
  collectionId: z.string(),
  /** As Google holds them. */
  url: z.string(),
  authType: z.string(),
  /** Stands for a URL and a probe token that an applied spec had together. */
  tokenGrant: z.string().optional(),
  /** Seen at Google, and not only asked for. */
  confirmed: z.boolean(),
  adopted: z.boolean(),
  /** The apps that it may be attached to. */
  apps: names,
  /** Of a replaced connector that still serves: what we switched off for a while, and owe it back. */
  paused: names,
  request: z.object({ kind: z.enum(['create', 'delete']), at: time, accepted: z.boolean() }).optional(),
});

export const VERDICTS = ['Healthy', 'Reachable', 'Misconfigured', 'Unknown', 'Unmonitored', 'Down'] as const;

const healthSchema = z.object({
  /** Stands for how the probe is made. Failures under another key do not count. */
  key: z.string().default(''),
  /** The route and URL that are probed. */
  target: z.string().default(''),
  verdict: z.enum(VERDICTS).default('Unknown'),
  since: time.default(0),
  detail: z.string().default('Not probed yet'),
  remedy: z.string().default(''),
  /** This URL has answered us at some time. */
  reached: z.boolean().default(false),
  /** Failures in a row that are not yet confirmed as an outage. */
  failing: z.object({ since: time, strikes: z.number(), lastAt: time }).optional(),
  /** When the control probes last failed too, which makes our own network the suspect. */
  blindAt: time.optional(),
  /** When the fleet cap last refused a switch-off. */
  cappedAt: time.optional(),
  latch: z.object({ at: time, wellSince: time.optional() }).optional(),
  relapses: z.number().default(0),
  recoveredAt: time.optional(),
});

/** The last complete list, cut down to the tools that the spec could select. */
const toolsSchema = z.object({
  digest: z.string(),
  tools: z.array(
    z.object({
      name: z.string(),
      readOnly: z.boolean(),
      fingerprint: z.string(),
      descriptionDigest: z.string(),
    }),
  ),
  /** Named in the spec, and not on the list. */
  absent: names,
  /** It came through Gemini and may hold only the enabled tools, so what it lacks proves nothing. */
  partial: z.boolean(),
});

const reloadSchema = z.object({
  /** The digest of the list that Google is believed to have loaded. */
  loaded: z.string().optional(),
  last: z.object({ how: z.enum(['api', 'catalog', 'console', 'adopted']), at: time }).optional(),
  catalogue: z.object({ digest: z.string(), size: z.number(), flagged: z.boolean() }).optional(),
  /** The catalogue has been seen to copy descriptions exactly, so one that differs is stale. */
  copiesDescriptions: z.boolean().default(false),
  /** A reload of ours that is not yet read back. */
  sent: z
    .object({ how: z.enum(['api', 'catalog']), digest: z.string(), answeredAt: time.optional() })
    .optional(),
  /** The latest reloads that did not work. */
  miss: z
    .object({
      how: z.enum(['api', 'catalog']),
      digest: z.string(),
      count: z.number(),
      at: time,
      refused: z.boolean(),
      message: z.string(),
    })
    .optional(),
  /** A reload that left no trace in the catalogue may be running still, and clear the selection when it ends. */
  lookBackAt: time.optional(),
  /** When our latest reloads were sent. */
  recent: z.array(time).default([]),
  requested: z.boolean().default(false),
  /** Named in the spec, and still missing after a reload. */
  notLoaded: names,
});

export const FIELDS = [
  'url',
  'oauth',
  'gateway',
  'description',
  'instructions',
  'citations',
  'sensitiveDataPolicy',
  'displayName',
  'attachment',
  'actions',
] as const;

/** Tells a change in git from drift, and notices a fight with another writer. */
const trackSchema = z.object({
  wanted: z.string(),
  /** Google was last seen to hold the wanted value. */
  held: z.boolean(),
  /** When another writer undid it, lately. */
  undone: z.array(time).optional(),
});

/** `of` names a step or a read, and `content` stands for what it tried to write. */
const setbackSchema = failureSchema.extend({
  of: z.string(),
  content: z.string(),
  count: z.number(),
  at: time,
  retryAt: time,
});

export const memorySchema = z.object({
  owned: z.array(ownedSchema).default([]),
  /** The collection id that the rest of this describes. */
  subject: z.string().default(''),
  credentials: z.object({ clientId: z.string(), version: z.string() }).optional(),
  /** Older credentials may land until then, unseen, so the current ones are sent again. */
  resendCredentialsAt: time.optional(),
  actionsConfigureTried: z.boolean().default(false),
  health: healthSchema.prefault({}),
  /** The digest of the last list that the server gave, taken or not. */
  seenList: z.string().optional(),
  tools: toolsSchema.optional(),
  /** `actions` is a digest of that part of the spec, as it was when the list shrank. */
  shrunk: z.object({ actions: z.string(), missing: names }).optional(),
  reload: reloadSchema.prefault({}),
  reloadRequestSeen: z.number().default(0),
  /** What is on, or would be if the store were not off. */
  selected: names,
  /** Selected or held, and last known to have `readOnlyHint`. */
  hinted: names,
  /** Held for a pin, until Google is known to have loaded a definition that matches it. */
  pinsFailed: names,
  /** Pattern matches that people know of. */
  announced: names,
  /** Google refused to enable a name that its catalogue lacks. */
  strictNames: z.boolean().default(false),
  tracks: z.partialRecord(z.enum(FIELDS), trackSchema).default({}),
  setbacks: z.array(setbackSchema).default([]),
  notices: z
    .array(z.object({ kind: z.enum(['ActionAdded', 'DriftCorrected']), subject: z.string(), at: time }))
    .default([]),
  /** Until then a write that got no answer may still land. */
  uncertainUntil: time.default(0),
  everReady: z.boolean().default(false),
  unreadySince: time.optional(),
  progressingSince: time.optional(),
});

export type Memory = z.output<typeof memorySchema>;
export type Owned = z.output<typeof ownedSchema>;
export type Health = z.output<typeof healthSchema>;
export type Verdict = Health['verdict'];
export type KnownTools = z.output<typeof toolsSchema>;
export type Reload = z.output<typeof reloadSchema>;
export type Field = (typeof FIELDS)[number];
export type Track = z.output<typeof trackSchema>;
export type Setback = z.output<typeof setbackSchema>;
