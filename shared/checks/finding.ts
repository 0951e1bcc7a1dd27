import type { Definition } from '../mcp/tools.ts';
import type { Advice } from '../spec/advice.ts';

/** Worst first. Only an error means that Gemini could not use the server. */
const SEVERITIES = ['error', 'warning', 'note'] as const;

export interface Finding extends Advice {
  severity: (typeof SEVERITIES)[number];
  tool?: string;
  /** A JSON path in the tool's definition. */
  path?: string;
}

const findingOf =
  (severity: Finding['severity']) =>
  (rule: string, message: string, fix: string): Finding => ({ severity, rule, message, fix });

export const error = findingOf('error');
export const warning = findingOf('warning');
export const note = findingOf('note');

export const warningOf = (advice: Advice): Finding => ({ severity: 'warning', ...advice });

export const at = (path: string, finding: Finding): Finding => ({ ...finding, path });

/** A rule's findings, each with the name of its tool. */
export const forEachTool = (tools: readonly Definition[], rule: (tool: Definition) => Finding[]): Finding[] =>
  tools.flatMap((tool) => rule(tool).map((found) => ({ ...found, tool: tool.name })));

export const worstFirst = (findings: readonly Finding[]): Finding[] =>
  SEVERITIES.flatMap((severity) => findings.filter((finding) => finding.severity === severity));
