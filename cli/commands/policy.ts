import { Command } from 'commander';
import { needsOf } from '../../shared/policy/needs.ts';
import { writePolicies } from '../../shared/policy/policy-files.ts';
import { examples, print, printJson } from '../output.ts';
import { needsYaml, stepsText } from '../policy/render.ts';
import { loadSomeSpecs, PATHS_HELP } from '../specs.ts';

interface Options {
  out?: string;
  force?: boolean;
  json?: boolean;
}

async function policy(paths: string[], { out, force = false, json }: Options): Promise<void> {
  const { stores, routes } = await loadSomeSpecs(paths);
  const needs = needsOf(
    stores.map(({ spec }) => spec),
    routes.map(({ spec }) => spec),
  );
  const files = out === undefined ? undefined : writePolicies(needs.orgPolicies, out, force);
  if (json) printJson({ ...needs, files });
  else print(files ? stepsText(needs, files) : needsYaml(needs));
}

export const command = new Command('policy')
  .description('Print the org policies, APIs and grants that specs need. Changes nothing at Google')
  .argument('<path...>', PATHS_HELP)
  .option('--out <dir>', 'write each org policy to its own file, for gcloud org-policies set-policy')
  .option('--force', 'with --out, replace files that differ')
  .option('--json', 'print as JSON')
  .addHelpText('after', examples('mcpop policy stores/', 'mcpop policy stores/ --out org-policies'))
  .action(policy);
