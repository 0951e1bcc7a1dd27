import { Command } from 'commander';
import { messageOf } from '../../shared/runtime/errors.ts';
import { countOf } from '../../shared/runtime/text.ts';
import { adviceFor } from '../../shared/spec/advice.ts';
import { SpecError } from '../../shared/spec/load.ts';
import type { Route } from '../../shared/spec/route.ts';
import type { Store } from '../../shared/spec/store.ts';
import { examples, note, print, printJson } from '../output.ts';
import { loadSomeSpecs, PATHS_HELP } from '../specs.ts';

const nameOf = ({ metadata }: Store | Route): string => metadata.name;

async function validate(paths: string[], { json }: { json?: boolean }): Promise<void> {
  const { stores, routes } = await loadSomeSpecs(paths).catch((error: unknown) => {
    const problems = error instanceof SpecError ? error.problems : [{ message: messageOf(error) }];
    if (json) printJson({ valid: false, stores: [], routes: [], problems, warnings: [] });
    throw error;
  });
  const warnings = stores.flatMap((store) =>
    adviceFor(store).map((advice) => ({ store: store.metadata.name, where: store.where, ...advice })),
  );
  if (json)
    return printJson({
      valid: true,
      stores: stores.map(nameOf),
      routes: routes.map(nameOf),
      problems: [],
      warnings,
    });
  for (const { where, store, rule, message, fix } of warnings) {
    note(`${where}: warning: ${store}: ${message} [${rule}]\n  ${fix}`);
  }
  const caveat = warnings.length > 0 ? `, with ${countOf(warnings.length, 'warning')}` : '';
  print(`Valid: ${countOf(stores.length, 'store')} and ${countOf(routes.length, 'alert route')}${caveat}.`);
}

export const command = new Command('validate')
  .description('Check specs offline, and give the file, line and column of every error')
  .argument('<path...>', PATHS_HELP)
  .option('--json', 'print the result as JSON')
  .addHelpText('after', examples('mcpop validate stores/', 'kustomize build prod | mcpop validate -'))
  .action(validate);
