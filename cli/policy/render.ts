import type { Needs } from '../../shared/policy/needs.ts';
import { policyToYaml } from '../../shared/policy/policy-files.ts';
import { oneLine } from '../../shared/runtime/text.ts';

const section = (title: string, lines: string[]): string[] =>
  lines.length > 0 ? [title, ...lines.map((line) => `  ${line}`), ''] : [];

const shellWord = (word: string): string =>
  /^[\w./:-]+$/.test(word) ? word : `'${oneLine(word, 4096).replaceAll("'", `'\\''`)}'`;

function stepsOf({ apis, grants, notes }: Needs, policySteps: string[]): string {
  const lines = [
    ...section(
      'Enable the APIs:',
      apis.map(
        ({ project, services }) => `gcloud services enable ${services.join(' ')} --project=${project}`,
      ),
    ),
    ...section(
      'Set the org policies, after reading the note on each list. They take some minutes to apply:',
      policySteps,
    ),
    ...section(
      'Grant:',
      grants.flatMap(({ to, on, access, why }) => [
        `To ${to}, on ${on}. ${why}`,
        ...access.map((name) => `  ${name}`),
      ]),
    ),
    ...section('Also:', notes),
  ];
  return lines.join('\n').trimEnd() || 'These specs need nothing at Google.';
}

/** The steps to take once the policies are in `files`. */
export function stepsText(needs: Needs, files: readonly string[]): string {
  const commands = files.map((file) => `gcloud org-policies set-policy ${shellWord(file)}`);
  return stepsOf(needs, commands);
}

/** The policies, then the steps as comments, so that the whole output is YAML. */
export function needsYaml(needs: Needs): string {
  const policies = needs.orgPolicies.map(policyToYaml);
  const hint = policies.length > 0 ? ['gcloud takes one policy a file; --out DIR writes them so.'] : [];
  const comments = stepsOf(needs, hint)
    .split('\n')
    .map((line) => `# ${line}`.trimEnd());
  return [policies.join('---\n'), ...comments].join('\n').trimStart();
}
