import { literalAddressOf } from '../../shared/net/address-rule.ts';
import { UserError } from '../../shared/runtime/errors.ts';
import { oneLine } from '../../shared/runtime/text.ts';
import { checkDocument } from '../../shared/spec/check.ts';
import type { Store } from '../../shared/spec/store.ts';
import { specToYaml } from '../../shared/spec/write.ts';
import type { Examination } from '../doctor/examine.ts';
import { selectionFrom } from './actions.ts';
import { authFrom, OAUTH_COMMENT, type OAuthUrls, withOfflineAccess } from './auth.ts';

export interface Choices extends OAuthUrls {
  name?: string;
  project?: string;
  app?: string;
  location?: string;
}

const MAX_NAME_LENGTH = 54;

/** The first label of the host that says something. Google wants an id to start with a letter. */
function nameFrom(url: URL): string {
  const labels = literalAddressOf(url) ? [] : url.hostname.split('.').slice(0, -1);
  const label = labels.find((one) => /^[a-z][a-z0-9-]*$/.test(one) && !['mcp', 'api', 'www'].includes(one));
  return label?.slice(0, MAX_NAME_LENGTH).replace(/-+$/, '') ?? 'mcp-server';
}

function storeFrom(name: string, spec: object): Store {
  const checked = checkDocument({ apiVersion: 'mcpop/v1', kind: 'McpStore', metadata: { name }, spec });
  if (Array.isArray(checked))
    throw new UserError(checked.map(({ message }) => oneLine(`No spec written: ${message}`)).join('\n'));
  return checked as Store;
}

/** A valid spec for an examined server, with comments on what is left for a person. */
export function draftSpec(examination: Examination, choices: Choices): { store: Store; yaml: string } {
  const { report, inspection, discovery } = examination;
  const { url } = report;
  const { name = nameFrom(new URL(url)), project = 'my-project', app = 'my-app', location } = choices;
  const { enable, comment } = selectionFrom(inspection);
  const auth = authFrom(discovery, choices);
  const spec = {
    project,
    app,
    server: { url },
    actions: { enable },
    ...(location && { location }),
    ...(auth && { auth }),
  };
  // The advice on offline access needs a valid store, and what it adds is checked again.
  const store = storeFrom(name, withOfflineAccess(storeFrom(name, spec), discovery));
  const yaml = specToYaml(store, {
    ...(!choices.project && { 'spec.project': "Replace with your project's id." }),
    ...(!choices.app && { 'spec.app': "Replace with your Gemini Enterprise app's id." }),
    ...(auth && { 'spec.auth': OAUTH_COMMENT }),
    ...(enable.length > 0 && { 'spec.actions': comment }),
  });
  // With no actions section to sit above, the comment goes where that section would.
  return { store, yaml: enable.length > 0 ? yaml : `${yaml}${comment.replace(/^/gm, '  # ')}\n` };
}
