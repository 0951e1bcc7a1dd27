import { Command, Option } from 'commander';
import { type Imported, type ImportOptions, importStores } from '../../shared/import/import.ts';
import { openServices } from '../../shared/operator/services.ts';
import { readSettings } from '../../shared/runtime/settings.ts';
import { countOf, oneLine } from '../../shared/runtime/text.ts';
import { storeSpecSchema } from '../../shared/spec/store.ts';
import { parsedBy } from '../arguments.ts';
import { examples, EXIT, print, printJson } from '../output.ts';

function report(stores: Imported[], { project, location, app, out }: ImportOptions): string {
  if (stores.length === 0)
    return `There are no custom MCP stores in ${project}/${location}${app ? ` for the app ${app}` : ''}. Is --location right?`;
  const having = (result: Imported['result']): Imported[] =>
    stores.filter((store) => store.result === result);
  const section = (title: string, listed: Imported[]): string[] =>
    listed.length > 0
      ? [
          title,
          ...listed
            .map(({ collectionId, reason }) => oneLine(`${collectionId}: ${reason}`, 1000))
            .map((line) => `  ${line}`),
          '',
        ]
      : [];
  const [observed, skipped, present] = [having('observed'), having('skipped'), having('present')];
  const written = having('written').length + observed.length;
  return [
    ...section('Written with `mode: observe`, because managing them would change something:', observed),
    ...section('Skipped:', skipped),
    `Found ${countOf(stores.length, 'store')}, and wrote ${countOf(written, 'spec')} to ${out}.`,
    ...(present.length > 0 ? [`${present.length} had a spec there already.`] : []),
    ...(written > 0 ? [`Next: mcpop plan ${out}`] : []),
  ].join('\n');
}

async function runImport(options: ImportOptions & { json?: boolean }): Promise<void> {
  const services = openServices(readSettings(process.env), process.env);
  const stores = await importStores(services, options).finally(services.close);
  if (options.json) printJson({ stores });
  else print(report(stores, options));
  if (stores.some(({ result }) => result === 'skipped' || result === 'observed'))
    process.exitCode = EXIT.notAsWanted;
}

const { project, location, app } = storeSpecSchema.shape;

export const command = new Command('import')
  .description('Write specs for the stores that exist; exit 2 if one is skipped or only observed')
  .requiredOption('--project <id>', 'the Google Cloud project', parsedBy(project))
  .addOption(
    new Option('--location <location>', "the apps' location")
      .choices(location.unwrap().options)
      .default('global'),
  )
  .option('--app <id>', "only this app's stores, and those that are in no app", parsedBy(app))
  .requiredOption('--out <dir>', 'the folder for NAME.yaml; nothing in it is overwritten')
  .option('--json', 'print JSON')
  .addHelpText('after', examples('mcpop import --project acme-prod --out stores/'))
  .action(runImport);
