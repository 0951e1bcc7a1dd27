import { invalid, permissionDenied } from './errors.ts';

const QUOTA_PERMISSION = 'serviceusage.services.use';

export function checkHost({ hostname }: URL, location: string): void {
  const expected = `${location === 'global' ? '' : `${location}-`}discoveryengine.googleapis.com`;
  if (hostname.endsWith('discoveryengine.googleapis.com') && hostname !== expected) {
    throw invalid(`Incorrect API endpoint used. Location "${location}" is served by ${expected}.`);
  }
}

export function checkPermission(
  denied: ReadonlySet<string>,
  permission: string,
  path: string,
  headers: object,
): void {
  const resource = path.replace(/^\/\w+\/|:\w+$/g, '');
  const namesQuotaProject = Object.keys(headers).some((name) => name.toLowerCase() === 'x-goog-user-project');
  if (namesQuotaProject && denied.has(QUOTA_PERMISSION)) throw permissionDenied(QUOTA_PERMISSION, resource);
  if (denied.has(permission)) throw permissionDenied(permission, resource);
}
