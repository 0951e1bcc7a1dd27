import type { RouteSpec } from '../spec/route.ts';
import { type Alert, SEVERITY_OF } from './alert.ts';
import { MAX_ALERTS_PER_MESSAGE } from './message.ts';

export function routeTakes({ match, minSeverity }: RouteSpec, { kind, stores }: Alert): boolean {
  if (minSeverity === 'critical' && SEVERITY_OF[kind] !== 'critical') return false;
  return stores.some(({ labels }) =>
    Object.entries(match).every(([key, value]) => Object.hasOwn(labels, key) && labels[key] === value),
  );
}

const hasRoomFor = (message: readonly Alert[], { kind, status }: Alert): boolean =>
  message.length < MAX_ALERTS_PER_MESSAGE && message[0]?.kind === kind && message[0].status === status;

/** Alerts of one kind and status travel together, as long as no store's news overtakes its earlier news. */
export function groupAlerts(alerts: readonly Alert[]): Alert[][] {
  const messages: Alert[][] = [];
  const lastMessageOf = new Map<string, number>();
  for (const alert of alerts) {
    const subjects = [alert.id, ...alert.stores.map(({ name }) => `${name} ${alert.kind}`)];
    const after = Math.max(...subjects.map((subject) => lastMessageOf.get(subject) ?? -1));
    const fitting = messages.findIndex((message, index) => index > after && hasRoomFor(message, alert));
    const index = fitting === -1 ? messages.push([]) - 1 : fitting;
    messages[index]?.push(alert);
    for (const subject of subjects) lastMessageOf.set(subject, index);
  }
  return messages;
}
