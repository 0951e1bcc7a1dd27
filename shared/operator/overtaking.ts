import type { Alert } from '../alerts/alert.ts';
import type { Delivery } from '../records/outbox.ts';
import type { Stored } from '../records/records.ts';

export interface Overtaker {
  delivery: Stored<Delivery>;
  free: Alert[];
  /** An earlier alert of the same incident still waits, so these stay in the queue. */
  held: Alert[];
}

/**
 * What to send while the first message of a queue keeps failing. The oldest that was never tried goes first,
 * then the one that failed longest ago, so that any number of bad messages shut out no good one.
 */
export function nextOvertaker(queue: readonly Stored<Delivery>[]): Overtaker | undefined {
  const waiting = new Set<string>();
  const split = queue.map((delivery): Overtaker => {
    const { alerts } = delivery.value;
    const free = alerts.filter(({ id }) => !waiting.has(id));
    const held = alerts.filter(({ id }) => waiting.has(id));
    for (const { id } of alerts) waiting.add(id);
    return { delivery, free, held };
  });
  const failedAt = ({ delivery }: Overtaker): number => delivery.value.failedAt ?? 0;
  return split
    .slice(1)
    .filter(({ free }) => free.length > 0)
    .sort((a, b) => failedAt(a) - failedAt(b))[0];
}
