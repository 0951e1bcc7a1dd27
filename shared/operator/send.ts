import { type Alert, SEVERITY_OF } from '../alerts/alert.ts';
import { messageOf as alertMessageOf } from '../alerts/message.ts';
import { requestFor } from '../alerts/sinks/index.ts';
import { retryAfterMs } from '../runtime/retry-after.ts';
import { SECOND } from '../runtime/clock.ts';
import { messageOf } from '../runtime/errors.ts';
import type { Log } from '../runtime/log.ts';
import type { SecretRef } from '../spec/secret-ref.ts';
import type { RouteSpec } from '../spec/route.ts';
import { routeSecretsOf } from '../spec/secrets-used.ts';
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
    const refs = routeSecretsOf(route);
    const [url, signingKey, routingKey] = await Promise.all(
      [refs.url, refs.signingKey, refs.routingKey].map(resolve),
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
  const whenFiring = SEVERITY_OF[kind] === 'critical' ? 'CRITICAL' : 'WARNING';
  const severity = status === 'resolved' ? 'INFO' : whenFiring;
  log({ severity, event: 'alert', message: summary, id, status, kind, stores, nextStep });
}
