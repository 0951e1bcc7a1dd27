import { UserError } from '../../runtime/errors.ts';
import type { RouteSpec } from '../../spec/route.ts';
import type { RouteSecrets } from '../../spec/secrets-used.ts';
import type { Alert } from '../alert.ts';
import { messageOf } from '../message.ts';
import { googleChatBody } from './google-chat.ts';
import { PAGER_DUTY_URL, pagerDutyBody } from './pager-duty.ts';
import { slackBody } from './slack.ts';
import { signatureHeaders } from './webhook.ts';

export interface SinkRequest {
  url: string;
  headers: Record<string, string>;
  body: string;
}

function post(address: string | undefined, payload: object): SinkRequest {
  const text = address?.trim() ?? '';
  // The parser would drop an inner line break, and join two lines into some other URL.
  const url = /\s/.test(text) ? null : URL.parse(text);
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw new UserError("The route's url secret does not hold an http or https URL.");
  }
  if (url.username || url.password) {
    throw new UserError("The route's url secret has a user name or password in it, which is not supported.");
  }
  const headers = { 'content-type': 'application/json; charset=utf-8' };
  return { url: url.href, headers, body: JSON.stringify(payload) };
}

/** The POST that tells `route` of `alerts`. No error repeats a secret. */
export function requestFor(
  route: RouteSpec,
  secrets: RouteSecrets<string>,
  alerts: readonly Alert[],
  now: number,
): SinkRequest {
  const message = messageOf(alerts);
  switch (route.type) {
    case 'slack':
      return post(secrets.url, slackBody(message));
    case 'googleChat':
      return post(secrets.url, googleChatBody(message));
    case 'pagerDuty':
      return post(
        secrets.url ?? (route.url ? '' : PAGER_DUTY_URL),
        pagerDutyBody(message, secrets.routingKey),
      );
    case 'webhook': {
      const request = post(secrets.url, message);
      if (!route.signingKey && secrets.signingKey === undefined) return request;
      const signature = signatureHeaders(request.body, secrets.signingKey ?? '', now);
      return { ...request, headers: { ...request.headers, ...signature } };
    }
  }
}
