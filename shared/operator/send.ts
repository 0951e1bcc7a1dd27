import { type Alert, SEVERITY_OF } from '../alerts/alert.ts';
import { messageOf as alertMessageOf } from '../alerts/message.ts';
import { requestFor } from '../alerts/sinks/index.ts';
import { retryAfterMs } from '../runtime/retry-after.ts';
import { SECOND } from '../runtime/clock.ts';
import { messageOf } from '../runtime/errors.ts';
import type { Log } from '../runtime/log.ts';
import type { SecretRef } from '../spec/secret-ref.ts';
import type { RouteSpec } from '../spec/route.ts';
import type { Services } from './services.ts';

const SEND_TIMEOUT_MS = 15 * SECOND;

export interface SendFailure {
  message: string;
  retryAfterMs?: number;
}

/** The reply's body is never read: a receiver may echo the URL, which is the secret. */
export async function sendAlerts(
  { secrets, network, redactor, clock }: Services,
  route: RouteSpec,
  alerts: Alert[],
): Promise<SendFailure | undefined> {
  const resolve = async (ref: SecretRef | undefined): Promise<string | undefined> =>
    ref && (await secrets.resolve(ref)).value;
  try {
    const [url, signingKey, routingKey] = await Promise.all(
      [
        route.url,
        'signingKey' in route ? route.signingKey : undefined,
        'routingKey' in route ? route.routingKey : undefined,
      ].map(resolve),
    );
    const request = requestFor(route, { url, signingKey, routingKey }, alerts, clock.now());
    const { headers, body } = request;
    const response = await network.fetch(request.url, {
      method: 'POST',
      headers,
      body,
      timeoutMs: SEND_TIMEOUT_MS,
    });
    response.discard();
    return response.ok
      ? undefined
      : {
          message: `HTTP ${response.status}`,
          retryAfterMs: retryAfterMs(response.header('retry-after'), clock.now()),
        };
  } catch (error) {
    return { message: redactor.clean(messageOf(error)) };
  }
}

export function logAlert(log: Log, alert: Alert): void {
  const { id, status, kind, stores, summary, nextStep } = alertMessageOf([alert]);
  const severity = status === 'resolved' ? 'INFO' : SEVERITY_OF[kind] === 'critical' ? 'CRITICAL' : 'WARNING';
  log({ severity, event: 'alert', message: summary, id, status, kind, stores, nextStep });
}
