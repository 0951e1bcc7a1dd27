import { createRequire } from 'node:module';
import { inspect, stripVTControlCharacters } from 'node:util';
import { Command } from 'commander';
import { UserError } from '../shared/runtime/errors.ts';
import { EXIT, examples } from './output.ts';

/** Only the command that is asked for is loaded. */
const COMMANDS: Record<string, () => Promise<{ command: Command }>> = {
  demo: () => import('./commands/demo.ts'),
  init: () => import('./commands/init.ts'),
  import: () => import('./commands/import.ts'),
  validate: () => import('./commands/validate.ts'),
  doctor: () => import('./commands/doctor.ts'),
  plan: () => import('./commands/plan.ts'),
  apply: () => import('./commands/apply.ts'),
  run: () => import('./commands/run.ts'),
  status: () => import('./commands/status.ts'),
  history: () => import('./commands/history.ts'),
  report: () => import('./commands/report.ts'),
  reload: () => import('./commands/reload.ts'),
  off: () => import('./commands/off.ts'),
  suspend: () => import('./commands/suspend.ts'),
  resume: () => import('./commands/resume.ts'),
  forget: () => import('./commands/forget.ts'),
  policy: () => import('./commands/policy.ts'),
  usage: () => import('./commands/usage.ts'),
  verify: () => import('./commands/verify.ts'),
  schema: () => import('./commands/schema.ts'),
};

/** An error may quote an argument, a file's name or a reply. */
const complain = (text: string): void =>
  void process.stderr.write(
    `${stripVTControlCharacters(text)
      .replace(/[^\P{Cc}\n]|\p{Bidi_Control}/gu, ' ')
      .trimEnd()}\n`,
  );

function fail(error: unknown): void {
  complain(error instanceof UserError ? error.message : inspect(error));
  process.exitCode = EXIT.error;
}

// A reader that leaves, as `head` does, must neither stop work halfway nor change the exit code.
process.stderr.on('error', () => undefined);
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') fail(new UserError(`Cannot write the output: ${error.message}`));
});

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };
const program = new Command('mcpop')
  .description("Runs Gemini Enterprise's custom MCP data stores from git.")
  .version(version)
  .enablePositionalOptions()
  .configureOutput({ outputError: complain })
  .addHelpText('after', examples('mcpop demo', 'mcpop run specs/ --once', 'mcpop help apply'))
  .addHelpText(
    'after',
    '\nExit status: 0 fine; 1 bad input or an error; 2 ran, but something is not as wanted.',
  );

async function main(): Promise<void> {
  const all = Object.entries(COMMANDS);
  const asked = all.filter(([name]) => name === process.argv[2]);
  for (const { command } of await Promise.all((asked.length > 0 ? asked : all).map(([, load]) => load())))
    program.addCommand(command.configureOutput({ outputError: complain }));
  await program.parseAsync();
}

main().catch(fail);
