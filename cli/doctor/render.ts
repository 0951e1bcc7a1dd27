import colors from 'picocolors';
import type { Finding } from '../../shared/checks/finding.ts';
import { kilobytes } from '../../shared/checks/performance-rules.ts';
import type { ToolRow } from '../../shared/checks/tool-list.ts';
import { groupBy } from '../../shared/runtime/group.ts';
import { countOf } from '../../shared/runtime/text.ts';
import { table } from '../table.ts';
import type { Report } from './examine.ts';

const PLACES_SHOWN = 3;
const MOST_TOOLS_UNCUT = 30;
const TOOLS_WHEN_CUT = 10;

const VERDICTS: Record<Report['verdict'], string> = {
  unusable: colors.red('Gemini could not use this server'),
  refused: colors.red('Not checked'),
  unknown: colors.yellow('We could not tell whether Gemini can use this server'),
  usable: colors.green('Nothing found that stops Gemini from using this server'),
};

const PAINT = { error: colors.red, warning: colors.yellow, note: colors.cyan };

/** Findings that say the same thing are given once, with their places. */
export function renderFindings(findings: readonly Finding[], all: boolean): string[] {
  const groups = groupBy(findings, ({ rule, message }) => rule + message);
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    if (!first) return [];
    const { severity, rule, message, fix } = first;
    const places = group.flatMap(({ tool, path }) =>
      tool === undefined ? [] : `${tool}  ${colors.dim(path ?? '')}`.trim(),
    );
    const shown = all ? places : places.slice(0, PLACES_SHOWN);
    const more = places.length > shown.length ? [`and ${places.length - shown.length} more`] : [];
    return [
      `${PAINT[severity](severity)}: ${message} ${colors.dim(`[${rule}]`)}`,
      ...[...shown, ...more].map((place) => `    ${place}`),
      `  Fix: ${fix}`,
    ];
  });
}

const yesOrNo = (value: boolean | undefined): string => (value ? 'yes' : 'no');

function renderTools(tools: readonly ToolRow[], all: boolean): string[] {
  if (tools.length === 0) return [];
  const hasSpec = tools.some(({ enabled }) => enabled !== undefined);
  const ranked = tools.toSorted((a, b) => Number(b.enabled ?? 0) - Number(a.enabled ?? 0));
  const shown = all || tools.length <= MOST_TOOLS_UNCUT ? ranked : ranked.slice(0, TOOLS_WHEN_CUT);
  const rows = shown.map(({ name, enabled, prompts, bytes, fingerprint }) => [
    name,
    ...(hasSpec ? [yesOrNo(enabled)] : []),
    yesOrNo(prompts),
    kilobytes(bytes),
    fingerprint,
  ]);
  const unconfirmed = tools.filter(({ prompts }) => !prompts).length;
  const rest =
    shown.length < tools.length ? ` The first ${shown.length} are shown; --all or --json has the rest.` : '';
  return [
    '',
    `${countOf(tools.length, 'tool')}, ${unconfirmed} without a confirmation prompt.${rest}`,
    table(['TOOL', ...(hasSpec ? ['ENABLED'] : []), 'PROMPTS', 'SIZE', 'FINGERPRINT'], rows),
  ];
}

export function renderReport({ store, url, verdict, findings, tools }: Report, all: boolean): string {
  return [
    colors.bold(store ? `${store} (${url})` : url),
    `${VERDICTS[verdict]}.`,
    ...(findings.length > 0 ? ['', ...renderFindings(findings, all)] : []),
    ...renderTools(tools, all),
  ].join('\n');
}
