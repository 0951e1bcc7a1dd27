import { randomBytes } from 'node:crypto';
import { Command, Option } from 'commander';
import { readSettings } from '../../shared/runtime/settings.ts';
import { storeSpecSchema } from '../../shared/spec/store.ts';
import type { Target } from '../../shared/verify/bench.ts';
import { parsedBy } from '../arguments.ts';
import { serverUrl } from '../doctor/server-url.ts';
import { stopSignal } from '../interrupt.ts';
import { examples, EXIT, note, plain, print, printJson } from '../output.ts';
import { getConsent } from '../verify/consent.ts';
import { verificationText } from '../verify/render.ts';

type Flags = Omit<Target, 'prefix'> & { yes?: boolean; json?: boolean };

async function verifyProject({ project, location, app, url, yes, json }: Flags): Promise<void> {
  const settings = readSettings(process.env);
  // Google locks a deleted id for hours, so each run has its own.
  const prefix = `mcpop-verify-${randomBytes(4).toString('hex')}`;
  const target = { project, location, app, url: serverUrl(url), prefix };
  await getConsent(target, yes);
  const stopping = stopSignal();
  stopping.addEventListener('abort', () =>
    note('Stopping. The clean-up comes first, and may take some minutes.'),
  );

  const { openServices } = await import('../../shared/operator/services.ts');
  const { verify } = await import('../../shared/verify/verify.ts');
  const services = openServices(settings, process.env);
  const verification = await verify(services, target, {
    endpoint: settings.MCPOP_DISCOVERY_ENGINE_ENDPOINT,
    stopping,
    say: (progress) => note(plain(progress)),
  }).finally(services.close);

  if (json) printJson(verification);
  else print(`\n${verificationText(verification)}`);
  if (verification.error) note(verification.error);
  if (verification.error || verification.left.length > 0) process.exitCode = EXIT.error;
}

const { shape } = storeSpecSchema;

export const command = new Command('verify')
  .description("Find out, with a scratch store, how Google's API behaves in your project")
  .requiredOption('--project <id>', 'the Google Cloud project', parsedBy(shape.project))
  .requiredOption('--app <id>', 'the app to try it in; a test app is best', parsedBy(shape.app))
  .requiredOption('--url <url>', 'an MCP server that Google can reach with no sign-in')
  .addOption(
    new Option('--location <location>', "the app's location")
      .choices(shape.location.unwrap().options)
      .default('global'),
  )
  .option('--yes', 'do not ask first')
  .option('--json', 'print JSON')
  .addHelpText(
    'after',
    examples('mcpop verify --project acme-dev --app assistant --url https://mcp.example.com/mcp'),
  )
  .action(verifyProject);
