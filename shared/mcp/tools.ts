import * as z from 'zod';
import { digestOf } from '../runtime/digest.ts';
import { groupBy } from '../runtime/group.ts';
import { isMapping } from '../runtime/json.ts';
import { byName } from '../runtime/names.ts';
import type { Tool } from './probe-result.ts';

export const MAX_TOOLS = 5000;
export const MAX_PAGES = 500;
const MAX_NESTING = 200;

/** Only the name can disqualify a tool. Whatever else is odd about it is kept as it came. */
const definitionSchema = z.object({
  name: z.string().regex(/^[^\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]{1,128}$/u),
  description: z.unknown().optional(),
  inputSchema: z.unknown().optional(),
  outputSchema: z.unknown().optional(),
  annotations: z.unknown().optional(),
});

export type Definition = z.output<typeof definitionSchema>;

export const fieldOf = (value: unknown, key: string): unknown => (isMapping(value) ? value[key] : undefined);

export const isReadOnly = (tool: Definition): boolean => fieldOf(tool.annotations, 'readOnlyHint') === true;

export const descriptionOf = ({ description }: Definition): string =>
  typeof description === 'string' ? description : '';

/** MCP Apps marks the tools that only a server's own interface calls. */
export function isUiOnly(rawTool: unknown): boolean {
  const visibility = fieldOf(fieldOf(fieldOf(rawTool, '_meta'), 'ui'), 'visibility');
  return Array.isArray(visibility) && !visibility.includes('model');
}

const nestsPast = (value: unknown, levels: number): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (levels === 0 || Object.values(value).some((inner) => nestsPast(inner, levels - 1)));

/** Nothing for an entry that could not be safely named or fingerprinted, so that it is never enabled. */
export function definitionOf(rawTool: unknown): Definition | undefined {
  const { data } = definitionSchema.safeParse(rawTool);
  return nestsPast(data, MAX_NESTING) ? undefined : data;
}

export const definitionsOf = (rawTools: readonly unknown[]): Definition[] =>
  rawTools.flatMap((rawTool) => (isUiOnly(rawTool) ? [] : (definitionOf(rawTool) ?? [])));

/** We cannot tell which of several namesakes Gemini takes, so the tool stands for them all. */
function toolFrom(name: string, namesakes: Definition[]): Tool {
  const digests = [...new Set(namesakes.map(digestOf))].sort();
  return {
    name,
    description: namesakes.map(descriptionOf).sort().at(-1) ?? '',
    readOnly: namesakes.some(isReadOnly),
    fingerprint: `sha256:${digests.length === 1 ? digests[0] : digestOf(digests)}`,
  };
}

/** One tool for each name, sorted. The order of the list and of its keys makes no difference. */
export const summarizeTools = (rawTools: unknown[]): Tool[] =>
  [...groupBy(definitionsOf(rawTools), ({ name }) => name)]
    .map(([name, namesakes]) => toolFrom(name, namesakes))
    .sort(byName);
