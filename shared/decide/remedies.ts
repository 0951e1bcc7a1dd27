import type { Failure } from '../google/failure.ts';
import type { Intent } from '../records/intent.ts';
import type { Setback } from '../records/memory.ts';
import { sentence } from '../runtime/text.ts';
import { consolePage, type Finding, progressing, waiting } from './finding.ts';
import { needsPerson } from './setbacks.ts';

// What to tell a person about a call that failed.

const RETRIES = 'The operator keeps trying.';

function remedyFor(code: Failure['code'], { name, spec }: Intent): string {
  switch (code) {
    case 'NotAuthenticated':
      return 'Run `gcloud auth application-default login`, or set a fresh GOOGLE_OAUTH_ACCESS_TOKEN.';
    case 'PermissionDenied':
      return `Make the grants that \`mcpop policy\` prints. ${RETRIES}`;
    case 'OrgPolicyDenied':
      return `Set the org policies that \`mcpop policy\` prints. ${RETRIES}`;
    case 'ApiDisabled':
      return `Enable the APIs that \`mcpop policy\` prints. ${RETRIES}`;
    case 'QuotaExceeded':
      return `Raise the data store quota, or remove stores. ${RETRIES}`;
    case 'IdLocked':
      return 'Commit a new collectionId, or wait: Google locks a deleted id for hours or days.';
    case 'AppLocked':
      return `An app that was created with one data store cannot be changed through the API. Change its stores in the console (${consolePage(spec.project)}), or use another app.`;
    case 'AttachRefused':
      return `In the console (${consolePage(spec.project)}), create the store under the app's Connected data stores, then run \`mcpop import\` and commit its collectionId.`;
    case 'StillInUse':
      return `Detach the store from any other app that lists it. ${RETRIES}`;
    case 'SecretUnavailable':
      return `Create the secret, and let the operator read it. ${RETRIES}`;
    case 'ChangeIgnored':
      return `Make the change in the console, or commit a new collectionId. \`mcpop resume ${name}\` tries again.`;
    default:
      return `Correct the spec, or what the message names. \`mcpop resume ${name}\` tries again at once.`;
  }
}

export function findingOf(setback: Setback, doing: string, intent: Intent): Finding {
  const message = sentence(`Could not ${doing}: ${setback.message}`);
  const nextStep = remedyFor(setback.code, intent);
  if (setback.class === 'terminal') return { phase: 'Failed', reason: setback.code, message, nextStep };
  if (needsPerson(setback)) return waiting(setback.code, message, nextStep);
  const finding = progressing(setback.code, message);
  return setback.class === 'blocked' ? { ...finding, nextStep } : finding;
}
