import * as z from 'zod';
import { type Alert, alertSchema } from '../alerts/alert.ts';
import type { Write } from '../state/state.ts';
import { leaseSchema } from './fleet.ts';
import { put, type Table, timedId } from './records.ts';

/** Alerts as they were committed, not yet sorted into routes. */
export const outbox: Table<Alert> = { collection: 'outbox', schema: alertSchema };

export const enqueueAlert = (alert: Alert): Write =>
  put(outbox, timedId(alert.at, alert.id, alert.status), alert);

/** One message for one route. No alert joins it once it is written. */
const deliverySchema = z.object({
  route: z.string(),
  alerts: z.array(alertSchema).min(1),
  /** When it last failed while overtaking another. */
  failedAt: z.number().optional(),
});
export type Delivery = z.output<typeof deliverySchema>;
export const deliveries: Table<Delivery> = {
  collection: 'deliveries',
  schema: deliverySchema,
  tagOf: ({ route }) => route,
};

/** Numbers the deliveries, and knows the routes that may have some waiting. */
const dispatchSchema = z.object({ next: z.number().default(0), routes: z.array(z.string()).default([]) });
export const dispatches: Table<z.output<typeof dispatchSchema>> = {
  collection: 'dispatches',
  schema: dispatchSchema,
};

const courierSchema = z.object({
  lease: leaseSchema.optional(),
  /** `spec` is a digest: a changed route is tried at once. */
  setback: z
    .object({ spec: z.string(), count: z.number(), retryAt: z.number(), message: z.string() })
    .optional(),
});
export type Courier = z.output<typeof courierSchema>;

/** The state of delivery on one route. */
export const couriers: Table<Courier> = { collection: 'couriers', schema: courierSchema };
