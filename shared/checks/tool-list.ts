import type { Tool } from '../mcp/probe-result.ts';
import { definitionOf, definitionsOf, fieldOf, isUiOnly, type Definition } from '../mcp/tools.ts';
import { groupBy } from '../runtime/group.ts';
import type { StoreSpec } from '../spec/store.ts';
import { forEachTool, warning, type Finding } from './finding.ts';
import { bytesOf, performanceFindings, promptSize } from './performance-rules.ts';
import { schemaFindings } from './schema-rules.ts';
import { failedPins, notOnServer, selects, tooManyActions } from './store-rules.ts';
import { hazardsOf, noAnnotations } from './tool-rules.ts';

export interface ToolRow {
  name: string;
  /** Whether the user is asked before each call. */
  prompts: boolean;
  /** Whether the spec asks for it. Absent without a spec. */
  enabled?: boolean;
  bytes: number;
  fingerprint: string;
}

function leftOut(rawTools: readonly unknown[]): Finding[] {
  const message = 'mcpop leaves this entry out: it has no usable name, or is nested too deeply.';
  const found = warning(
    'tool-left-out',
    message,
    'Give it a name of 1 to 128 visible characters and a flatter schema.',
  );
  return rawTools.flatMap((rawTool, index) => {
    if (isUiOnly(rawTool) || definitionOf(rawTool)) return [];
    const name = fieldOf(rawTool, 'name');
    return { ...found, tool: typeof name === 'string' ? name : '(no name)', path: `tools[${index}]` };
  });
}

function duplicateNames(definitions: readonly Definition[]): Finding[] {
  const message =
    'The name is listed more than once. If any of them is read-only, mcpop takes it to run without confirmation.';
  const found = warning('duplicate-name', message, 'Give each tool its own name.');
  const repeats = [...groupBy(definitions, ({ name }) => name).values()].flatMap((group) => group.slice(1));
  return repeats.map(({ name }) => ({ ...found, tool: name, path: '$.name' }));
}

function emptyList(tools: readonly Tool[]): Finding[] {
  if (tools.length > 0) return [];
  const fix = 'Register its tools before it starts to answer.';
  return [warning('no-tools', 'The server lists no tool for a model.', fix)];
}

const faultsOfTools = (definitions: readonly Definition[]): Finding[] => [
  ...forEachTool(definitions, hazardsOf),
  ...duplicateNames(definitions),
  ...forEachTool(definitions, schemaFindings),
  ...forEachTool(definitions, noAnnotations),
  ...performanceFindings(definitions),
];

const asNotEnabled = (found: Finding): Finding => ({
  ...found,
  severity: 'note',
  message: `Not enabled: ${found.message}`,
});

/** Every rule on a complete list. With a spec, a fault in a tool that stays off is only a note. */
export function checkToolList(
  tools: readonly Tool[],
  rawTools: readonly unknown[],
  spec?: StoreSpec,
): { rows: ToolRow[]; findings: Finding[] } {
  const definitions = definitionsOf(rawTools);
  const enabled = new Set(tools.filter((tool) => !spec || selects(spec, tool)).map(({ name }) => name));
  const findings = [
    ...emptyList(tools),
    ...(spec ? [...failedPins(spec, tools), ...notOnServer(spec, tools)] : []),
    ...tooManyActions(enabled.size),
    ...leftOut(rawTools),
    ...promptSize(definitions.filter(({ name }) => enabled.has(name))),
    ...faultsOfTools(definitions).map((found) =>
      enabled.has(found.tool ?? '') ? found : asNotEnabled(found),
    ),
  ];
  const sizes = new Map(definitions.map((definition) => [definition.name, bytesOf(definition)]));
  const rows = tools.map(({ name, readOnly, fingerprint }) => ({
    name,
    prompts: !readOnly,
    enabled: spec && enabled.has(name),
    bytes: sizes.get(name) ?? 0,
    fingerprint,
  }));
  return { rows: rows.sort((a, b) => b.bytes - a.bytes), findings };
}
