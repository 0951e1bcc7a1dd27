import { descriptionOf, fieldOf, type Definition } from '../mcp/tools.ts';
import { isMapping } from '../runtime/json.ts';
import { countOf } from '../runtime/text.ts';
import { at, forEachTool, note, warning, type Finding } from './finding.ts';
import { verbOf, wordsOf } from './words.ts';

// Google asks for short definitions and gives no figure. These two are ours.
const LONG_DESCRIPTION_CHARACTERS = 1000;
const LARGE_TOOL_BYTES = 4000;

const PAGING = new Set([
  'page',
  'pagination',
  'paging',
  'cursor',
  'limit',
  'offset',
  'max',
  'maximum',
  'top',
  'first',
  'count',
  'skip',
  'take',
  'num',
  'size',
  'continuation',
]);
const SLOW_WORK = new Set(['report', 'export']);
const POLLING = new Set(['status', 'poll', 'result', 'results', 'progress']);
const JOB = new Set(['job', 'task', 'operation']);

/** What the model is given of a tool. */
export const bytesOf = ({ name, description, inputSchema }: Definition): number =>
  Buffer.byteLength(JSON.stringify({ name, description, inputSchema }));

export const kilobytes = (bytes: number): string => `${(bytes / 1000).toFixed(1)} kB`;

/** One level down too, as some frameworks wrap all of a tool's parameters in one object. */
function parametersOf(schema: unknown, levels: number = 2): string[] {
  const properties = fieldOf(schema, 'properties');
  if (levels === 0 || !isMapping(properties)) return [];
  return Object.entries(properties).flatMap(([name, inner]) => [name, ...parametersOf(inner, levels - 1)]);
}

const mentions = (name: string, words: ReadonlySet<string>): boolean =>
  wordsOf(name).some((word) => words.has(word));

const hasVerb = (name: string, verbs: readonly string[]): boolean => verbs.includes(verbOf(name) ?? '');

const hasParameter = ({ inputSchema }: Definition, words: ReadonlySet<string>): boolean =>
  parametersOf(inputSchema).some((parameter) => mentions(parameter, words));

/** Such as `get_export_status`, or `get_outcome` with a `jobId`. */
function isPoller(tool: Definition): boolean {
  const { name } = tool;
  if (!mentions(name, POLLING)) return hasVerb(name, ['get', 'check']) && hasParameter(tool, JOB);
  return mentions(name, JOB) || mentions(name, SLOW_WORK) || hasParameter(tool, JOB);
}

function oversized(tool: Definition): Finding[] {
  const isWordy = descriptionOf(tool).length > LONG_DESCRIPTION_CHARACTERS;
  if (!isWordy && bytesOf(tool) <= LARGE_TOOL_BYTES) return [];
  const message = `The description is over ${LONG_DESCRIPTION_CHARACTERS} characters or the definition over ${kilobytes(LARGE_TOOL_BYTES)}, which slows every chat turn.`;
  const fix = 'Cut the text to what the model needs in order to choose and call the tool.';
  return [at(isWordy ? '$.description' : '$.inputSchema', warning('large-definition', message, fix))];
}

function unpaged(tool: Definition): Finding[] {
  if (!hasVerb(tool.name, ['list', 'search']) || hasParameter(tool, PAGING)) return [];
  const message = 'It lists or searches with no paging or limit parameter, so a large result may time out.';
  return [
    at('$.inputSchema.properties', warning('no-paging', message, 'Add a limit, and a cursor or page.')),
  ];
}

function unpolled({ name }: Definition): Finding[] {
  if (!mentions(name, SLOW_WORK) || hasVerb(name, ['list', 'search', 'delete'])) return [];
  const message = 'It makes a report or an export, and no tool polls for a job, so a long run may time out.';
  const fix = "Return a job id at once, and add a tool that gets the job's status and result.";
  return [at('$.name', warning('no-job-polling', message, fix))];
}

/** Google's advice on short definitions, paging and long-running work. Large tools come largest first. */
export function performanceFindings(tools: readonly Definition[]): Finding[] {
  const bySize = tools.map((tool) => ({ tool, bytes: bytesOf(tool) })).sort((a, b) => b.bytes - a.bytes);
  const largestFirst = bySize.map(({ tool }) => tool);
  return [
    ...forEachTool(largestFirst, oversized),
    ...forEachTool(tools, unpaged),
    ...(tools.some(isPoller) ? [] : forEachTool(tools, unpolled)),
  ];
}

export function promptSize(enabled: readonly Definition[]): Finding[] {
  if (enabled.length === 0) return [];
  const total = kilobytes(enabled.reduce((sum, tool) => sum + bytesOf(tool), 0));
  const message = `With ${countOf(enabled.length, 'tool')} enabled, each chat turn carries ${total} of definitions.`;
  const fix = 'Enable only what users need. `mcpop usage` finds the actions and stores that nobody calls.';
  return [note('prompt-size', message, fix)];
}
