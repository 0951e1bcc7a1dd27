import * as z from 'zod';
import { idSchema } from '../spec/common.ts';
import { routeSpecSchema } from '../spec/route.ts';
import { storeSpecSchema } from '../spec/store.ts';
import type { Table } from './records.ts';

const overrideSchema = z.object({
  by: z.string(),
  reason: z.string().optional(),
  until: z.number().optional(),
});

/** What people have asked of a store. Commands write it; the operator only reads it, and deletes it at the end. */
const intentSchema = z.object({
  name: z.string(),
  /** Survives a rename, and salts the hash of a secret. */
  uid: z.string(),
  source: z.string(),
  labels: z.record(z.string(), z.string()),
  spec: storeSpecSchema,
  /** Counts changes to the spec. */
  generation: z.number(),
  /** Counts every change, overrides and requests included. */
  serial: z.number(),
  commit: z.string().optional(),
  /** The name before the first rename. */
  formerName: z.string().optional(),
  pruned: z.boolean().default(false),
  off: overrideSchema.optional(),
  suspended: overrideSchema.optional(),
  actionsOff: z.array(overrideSchema.extend({ action: z.string() })).default([]),
  reloadRequest: z.object({ serial: z.number(), force: z.boolean(), done: z.boolean() }).optional(),
});

export type Intent = z.output<typeof intentSchema>;
export type Override = z.output<typeof overrideSchema>;

export const intents: Table<Intent> = { collection: 'intents', schema: intentSchema };

const routeIntentSchema = z.object({ name: z.string(), source: z.string(), spec: routeSpecSchema });

export type RouteIntent = z.output<typeof routeIntentSchema>;

export const routes: Table<RouteIntent> = { collection: 'routes', schema: routeIntentSchema };

/** A name from a message or a command line must pass this before it is used as a key. */
export const isStoreName = (name: string): boolean => idSchema.safeParse(name).success;
