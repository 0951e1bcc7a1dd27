import type { Alert } from '../alerts/alert.ts';
import { groupAlerts, routeTakes } from '../alerts/routing.ts';
import { ONLY } from '../records/fleet.ts';
import { routes } from '../records/intent.ts';
import { deliveries, type Delivery, dispatches, outbox } from '../records/outbox.ts';
import { getOrEmpty, listRecords, put, remove, timedId } from '../records/records.ts';
import type { RouteSpec } from '../spec/route.ts';
import { type Instance, reportUnreadable } from './instance.ts';

/** The log is a route like any other, so that its lines are never lost. No spec can have this name. */
export const LOG_ROUTE = '_log';

/** Keeps one commit small, however many routes there are. */
const batchSizeFor = (routeCount: number): number => Math.min(200, Math.ceil(1500 / (routeCount + 1)));

function messagesFor(spec: RouteSpec | undefined, alerts: Alert[]): Alert[][] {
  const taken = spec ? alerts.filter((alert) => routeTakes(spec, alert)) : alerts;
  // PagerDuty keeps one incident for each key, so nothing is grouped for it, nor for a route that cannot be read.
  return spec === undefined || spec.type === 'pagerDuty' ? taken.map((alert) => [alert]) : groupAlerts(taken);
}

/** Moves the outbox into a queue for each route, and gives the routes that may have something waiting. */
export async function dispatchAlerts(instance: Instance): Promise<string[]> {
  const { state, clock } = instance;
  const known = await listRecords(state, routes);
  const targets = [
    ...known.records.map(({ id, value }) => ({ id, spec: value.spec })),
    ...known.unreadable.map(({ id }) => ({ id, spec: undefined })),
  ];
  for (let skipped = 0; ;) {
    // The counter is read first: if it is unchanged at the commit, nobody has dispatched since the listing.
    const { value: counter, read } = await getOrEmpty(state, dispatches, ONLY);
    const { records, unreadable } = await listRecords(state, outbox, {
      limit: batchSizeFor(targets.length) + skipped,
    });
    reportUnreadable(instance, unreadable);
    const names = [...new Set([LOG_ROUTE, ...counter.routes, ...targets.map(({ id }) => id)])];
    if (records.length === 0 && unreadable.length <= skipped) return names;
    skipped = unreadable.length;
    if (records.length === 0) continue;

    const alerts = records.map(({ value }) => value);
    const queued: Delivery[] = [
      ...groupAlerts(alerts).map((message) => ({ route: LOG_ROUTE, alerts: message })),
      ...targets.flatMap(({ id, spec }) =>
        messagesFor(spec, alerts).map((message) => ({ route: id, alerts: message })),
      ),
    ];
    // From the clock, so that order survives the loss of the counter.
    const first = Math.max(counter.next, Math.floor(clock.now()));
    await state.commit([
      put(dispatches, ONLY, { next: first + queued.length, routes: names }, read),
      ...records.map((record) => remove(outbox, record)),
      ...queued.map((delivery, index) => put(deliveries, timedId(first + index), delivery)),
    ]);
  }
}
