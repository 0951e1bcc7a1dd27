import { Command, Option } from 'commander';
import pLimit from 'p-limit';
import { openServices } from '../../shared/operator/services.ts';
import { DAY, HOUR, isoTime, MINUTE, SECOND } from '../../shared/runtime/clock.ts';
import { UserError } from '../../shared/runtime/errors.ts';
import { groupBy } from '../../shared/runtime/group.ts';
import { byName } from '../../shared/runtime/names.ts';
import { readSettings } from '../../shared/runtime/settings.ts';
import { judgeProject } from '../../shared/usage/judge.ts';
import { type Period, readCalls } from '../../shared/usage/monitoring.ts';
import { timeArgument } from '../arguments.ts';
import { examples, EXIT, note, print, printJson } from '../output.ts';
import { usageText } from '../usage/render.ts';
import { readSubjects } from '../usage/subjects.ts';

const RETENTION_MS = 42 * DAY;

function periodSince(since: number): Period {
  const to = Math.ceil(Date.now() / SECOND) * SECOND;
  const from = Math.floor(since / SECOND) * SECOND;
  if (to - from < HOUR)
    throw new UserError('--since must be at least 1h ago: the metric arrives minutes late.');
  if (to - from > RETENTION_MS + MINUTE)
    throw new UserError('--since must be at most 42d ago: Cloud Monitoring may have dropped older calls.');
  return { from, to };
}

async function usage(paths: string[], flags: { since: number; json?: boolean }): Promise<void> {
  const settings = readSettings(process.env);
  const period = periodSince(flags.since);
  const subjects = await readSubjects(settings, paths, period);
  if (subjects.length === 0) throw new UserError('There are no stores to look at.');
  const { api, close } = openServices(settings, process.env);
  const projects = await pLimit(8)
    .map(
      groupBy(subjects, ({ spec }) => spec.project),
      async ([project, members]) => {
        const reading = await readCalls(api, project, period, settings.MCPOP_MONITORING_ENDPOINT);
        return { project, error: reading.error, stores: judgeProject(members, reading) };
      },
    )
    .finally(close);

  const stores = projects.flatMap((project) => project.stores).sort(byName);
  const errors = projects.flatMap(({ project, error }) => (error ? { project, error } : []));
  const since = isoTime(period.from);
  if (flags.json) printJson({ since, until: isoTime(period.to), stores, errors });
  else print(usageText(stores, since));
  for (const { project, error } of errors) note(`The usage of ${project} could not be read: ${error}`);
  if (errors.length > 0) process.exitCode = EXIT.error;
}

export const command = new Command('usage')
  .description('Find the stores and actions that nobody calls, and the actions that mostly fail')
  .argument('[path...]', 'specs to look at (default: the applied stores)')
  .addOption(
    new Option('--since <time>', 'from this date, time or duration ago, 1h to 42d')
      .argParser(timeArgument)
      .default(timeArgument('30d'), '30d'),
  )
  .option('--json', 'print JSON, with the counts of every store and action')
  .addHelpText('after', examples('mcpop usage', 'mcpop usage specs/ --since 7d --json'))
  .action(usage);
