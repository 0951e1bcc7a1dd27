import type { HttpFault } from './faults.ts';

// How to tell that one of Google's front ends answered in the server's place.

export const isCloudRunUrl = (url: URL): boolean =>
  url.protocol === 'https:' && url.hostname.endsWith('.run.app');

/** Cloud Run refuses with a web page, where an OAuth server behind it would send a challenge. */
export function isCloudRunRefusal({ status, reply, body }: HttpFault): boolean {
  if (status !== 401 && status !== 403) return false;
  if (body.includes('Your client does not have permission to')) return true;
  const isPage = reply.header('content-type')?.startsWith('text/html') ?? false;
  return isCloudRunUrl(reply.url) && status === 403 && isPage && !reply.header('www-authenticate');
}

export const isIapRefusal = ({ reply }: HttpFault): boolean =>
  reply.header('x-goog-iap-generated-response') !== undefined;
