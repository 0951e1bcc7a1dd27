import { Command, Option } from 'commander';
import { openServices } from '../../shared/operator/services.ts';
import { makePlan } from '../../shared/plan/plan.ts';
import { readSettings } from '../../shared/runtime/settings.ts';
import { loadSpecs } from '../../shared/spec/load.ts';
import { type ApplyFlags, applyOptionsFrom, withApplyFlags } from '../apply-flags.ts';
import { findBackend } from '../backend.ts';
import { examples, EXIT, print, printJson } from '../output.ts';
import { render as markdown } from '../plan/markdown.ts';
import { render as text } from '../plan/text.ts';
import { PATHS_HELP } from '../specs.ts';

const FORMATS = { text, markdown };

interface PlanFlags extends ApplyFlags {
  exitCode?: boolean;
  format: keyof typeof FORMATS;
}

async function plan(paths: string[], flags: PlanFlags): Promise<void> {
  const settings = readSettings(process.env);
  const [backend, specs] = await Promise.all([findBackend(settings), loadSpecs(paths)]);
  const services = openServices(settings, process.env);
  try {
    const made = await makePlan(services, backend?.state, specs, applyOptionsFrom(paths, flags, settings));
    if (flags.json) printJson(made);
    else print(FORMATS[flags.format](made));
    if (flags.exitCode && made.hasChanges) process.exitCode = EXIT.notAsWanted;
  } finally {
    services.close();
    await backend?.close();
  }
}

export const command = withApplyFlags(new Command('plan'))
  .description('Show what apply with the same flags would change, and write nothing')
  .argument('<path...>', PATHS_HELP)
  .option('--exit-code', 'exit 2 if anything would change')
  .addOption(
    new Option('--format <format>', 'markdown fits a pull request comment')
      .choices(Object.keys(FORMATS))
      .default('text')
      .conflicts('json'),
  )
  .addHelpText(
    'after',
    examples(
      'mcpop plan specs/ --prune',
      'kustomize build prod | mcpop plan - --source prod --format markdown > comment.md',
    ),
  )
  .action(plan);
