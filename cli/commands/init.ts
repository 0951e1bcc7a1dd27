import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Command } from 'commander';
import { warningOf } from '../../shared/checks/finding.ts';
import { messageOf, UserError } from '../../shared/runtime/errors.ts';
import { readSettings } from '../../shared/runtime/settings.ts';
import { countOf } from '../../shared/runtime/text.ts';
import { adviceFor } from '../../shared/spec/advice.ts';
import { examine } from '../doctor/examine.ts';
import { withInstruments } from '../doctor/instruments.ts';
import { renderFindings, renderReport } from '../doctor/render.ts';
import { serverUrl } from '../doctor/server-url.ts';
import { type Choices, draftSpec } from '../init/draft.ts';
import { examples, note, print, printJson } from '../output.ts';

async function writeNew(path: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text, { flag: 'wx' });
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    const why = code === 'EEXIST' && syscall === 'open' ? `${path} already exists` : messageOf(error);
    throw new UserError(`No spec written: ${why}.`);
  }
}

const fileFor = (out: string, name: string): string =>
  /\.ya?ml$/i.test(out) ? out : join(out, `${name}.yaml`);

async function init(argument: string, options: Choices & { out?: string; json?: boolean }): Promise<void> {
  const url = serverUrl(argument);
  const examination = await withInstruments(readSettings(process.env), (instruments) =>
    examine({ url }, instruments),
  );
  const { report } = examination;
  if (report.verdict === 'unusable' || report.verdict === 'refused') {
    throw new UserError(`${renderReport({ ...report, tools: [] }, false)}\n\nNo spec written.`);
  }
  const { store, yaml } = draftSpec(examination, options);
  const { out, json } = options;
  const path = out && fileFor(out, store.metadata.name);
  if (path) await writeNew(path, yaml);
  if (json) printJson(store);
  else if (!path) print(yaml.trimEnd());

  const ofServer = report.findings.filter(
    ({ severity, tool }) => severity === 'warning' && tool === undefined,
  );
  const ofSpec = adviceFor(store).map(warningOf);
  for (const line of renderFindings([...ofServer, ...ofSpec], false)) note(line);
  if (!options.project || !options.app)
    note('Replace the placeholders in spec.project and spec.app, or give --project and --app.');
  if (path)
    note(
      `Wrote ${path}, with ${countOf(store.spec.actions.enable.length, 'action')} enabled. Next: mcpop doctor ${path}`,
    );
}

export const command = new Command('init')
  .description('Write a spec for a live server, with its OAuth endpoints and its read-only tools')
  .argument('<url>', "the server's Streamable HTTP endpoint")
  .option('--project <id>', 'the Google Cloud project (default: a placeholder)')
  .option('--app <id>', 'the Gemini Enterprise app (default: a placeholder)')
  .option('--location <location>', "the app's location: global, us or eu")
  .option('--name <name>', "the store's name (default: from the host name)")
  .option('--authorization-url <url>', 'for an OAuth server that publishes no metadata')
  .option('--token-url <url>', 'for an OAuth server that publishes no metadata')
  .option('--out <path>', 'a new .yaml file, or a folder for NAME.yaml (default: standard output)')
  .option('--json', 'print the spec as JSON')
  .addHelpText(
    'after',
    examples('mcpop init https://orders.example.com/mcp --project acme-prod --app assistant --out stores/'),
  )
  .action(init);
