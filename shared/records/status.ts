import * as z from 'zod';
import { alertKindSchema } from '../alerts/alert.ts';
import { leaseSchema } from './fleet.ts';
import { changeSchema } from './history.ts';
import { memorySchema } from './memory.ts';
import type { Table } from './records.ts';

export const PHASES = ['Progressing', 'Ready', 'Waiting', 'Off', 'Failed', 'Removing'] as const;

const names = z.array(z.string()).default([]);

const conditionSchema = z.object({ reason: z.string(), message: z.string(), nextStep: z.string() });

const heldSchema = z.object({
  name: z.string(),
  reason: z.enum([
    'NewReadOnlyHint',
    'PinMismatch',
    'PinUnverified',
    'NotOnServer',
    'OverLimit',
    'OffByRequest',
  ]),
});

const incidentSchema = z.object({
  id: z.string(),
  kind: alertKindSchema,
  since: z.number(),
  cause: z.string(),
  /** As they were when it first fired, so that its end reaches the same routes. */
  labels: z.record(z.string(), z.string()),
  /** What it has been fired for. It fires again only for something new. */
  subjects: names,
});

/** What the operator has seen and done. Only the operator changes it. */
const statusSchema = z.object({
  phase: z.enum(PHASES).default('Progressing'),
  /** The first explains the phase. None means Ready with nothing to remark. */
  conditions: z.array(conditionSchema).default([]),
  observedGeneration: z.number().default(0),
  observedSerial: z.number().default(0),
  enabledActions: names,
  /** The enabled actions that run without asking the user. */
  unconfirmedActions: names,
  heldActions: z.array(heldSchema).default([]),
  incidents: z.array(incidentSchema).default([]),
  memory: memorySchema.prefault({}),
  /** Google is read on every tick. */
  watching: z.boolean().default(true),
  /** The next moment at which time alone changes the decision. */
  wakeAt: z.number().optional(),
  checkedAt: z.number().default(0),
  /** Orders this store's history and alerts, whatever the clocks of the instances say. */
  lastEventAt: z.number().default(0),
  lease: leaseSchema.optional(),
  /** Saved before a write to Google, so that a crash cannot hide it. */
  pending: changeSchema.optional(),
});

export type Status = z.output<typeof statusSchema>;
export type Phase = Status['phase'];
export type Held = z.output<typeof heldSchema>;
export type Incident = z.output<typeof incidentSchema>;

export const BLIND_TAG = 'blind';

export const statuses: Table<Status> = {
  collection: 'statuses',
  schema: statusSchema,
  tagOf: (status) => (status.memory.health.blindAt === undefined ? undefined : BLIND_TAG),
};

export const newStatus = (): Status => statusSchema.parse({});
