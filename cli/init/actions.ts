import { hazardsOf } from '../../shared/checks/tool-rules.ts';
import type { Tool } from '../../shared/mcp/probe-result.ts';
import type { Inspection } from '../../shared/mcp/probe.ts';
import { definitionsOf } from '../../shared/mcp/tools.ts';
import { chunksOf } from '../../shared/runtime/group.ts';
import { namesOf } from '../../shared/runtime/names.ts';
import { MAX_ENABLED_ACTIONS, toolKeySchema } from '../../shared/spec/actions.ts';

const NAMES_A_LINE = 4;

function commentOn(title: string, names: string[]): string[] {
  if (names.length === 0) return [];
  return [title, ...chunksOf(names, NAMES_A_LINE).map((line) => `  ${line.join(', ')}`)];
}

function sortOut(tools: Tool[], rawTools: unknown[]): Record<'readers' | 'writers' | 'doubtful', string[]> {
  const hazardous = definitionsOf(rawTools).filter((tool) => hazardsOf(tool).length > 0);
  const suspect = new Set(namesOf(hazardous));
  const isSound = (name: string): boolean => !suspect.has(name) && toolKeySchema.safeParse(name).success;
  const readers = namesOf(tools.filter(({ readOnly }) => readOnly));
  const writers = namesOf(tools.filter(({ readOnly }) => !readOnly));
  return {
    readers: readers.filter(isSound),
    writers: writers.filter(isSound),
    doubtful: [...readers, ...writers].filter((name) => !isSound(name)),
  };
}

/** Read-only tools with nothing suspect about them, and none at all if that would mean choosing among them. */
export function selectionFrom({ result, rawTools }: Inspection): { enable: string[]; comment: string } {
  if (result.kind !== 'listed') {
    const comment = 'The tools could not be listed. Name the ones to turn on in spec.actions.enable.';
    return { enable: [], comment };
  }
  const { readers, writers, doubtful } = sortOut(result.tools, rawTools);
  const fits = readers.length <= MAX_ENABLED_ACTIONS;
  const lines = [
    fits
      ? 'Only tools that the server marks read-only are in spec.actions.enable. They run without confirmation.'
      : `Nothing is on yet. Name up to ${MAX_ENABLED_ACTIONS} tools in spec.actions.enable.`,
    ...commentOn('Left off, would run without confirmation:', fits ? [] : readers),
    ...commentOn('Left off, would ask the user before each call:', writers),
    ...commentOn('Left off for a doubtful name or annotations:', doubtful),
  ];
  return { enable: fits ? readers : [], comment: lines.join('\n') };
}
