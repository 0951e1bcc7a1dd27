import { fieldOf, isReadOnly, type Definition } from '../mcp/tools.ts';
import { at, warning, type Finding } from './finding.ts';
import { soundsLikeWriting } from './words.ts';

type Rule = (tool: Definition) => Finding | undefined;

const MAX_NAME_LENGTH = 64;
const FAILS = 'which may fail every chat request while the tool is enabled';

const contradictoryHints: Rule = (tool) => {
  if (!isReadOnly(tool) || fieldOf(tool.annotations, 'destructiveHint') !== true) return undefined;
  const message = 'Marked both read-only and destructive, so it would run without confirmation.';
  const fix = 'Remove readOnlyHint, or destructiveHint if it only reads.';
  return at('$.annotations', warning('contradictory-hints', message, fix));
};

const readOnlyWriter: Rule = (tool) => {
  if (!isReadOnly(tool) || !soundsLikeWriting(tool.name)) return undefined;
  const message = 'Named as if it changes data but marked read-only, so it would run without confirmation.';
  const fix = 'Remove readOnlyHint, or list the tool in actions.exclude.';
  return at('$.annotations.readOnlyHint', warning('read-only-writer', message, fix));
};

const nameTooLong: Rule = ({ name }) => {
  if (name.length <= MAX_NAME_LENGTH) return undefined;
  const message = `The name is over ${MAX_NAME_LENGTH} characters, ${FAILS}.`;
  return at('$.name', warning('name-too-long', message, 'Shorten it on the server.'));
};

const nameStartsWithDigit: Rule = ({ name }) => {
  if (!/^\d/.test(name)) return undefined;
  const message = `The name starts with a digit, ${FAILS}.`;
  return at('$.name', warning('name-starts-with-digit', message, 'Start it with a letter or an underscore.'));
};

/** The faults that make a tool unsafe to enable unread. */
export const hazardsOf = (tool: Definition): Finding[] =>
  [contradictoryHints, readOnlyWriter, nameTooLong, nameStartsWithDigit].flatMap((rule) => rule(tool) ?? []);

export function noAnnotations({ annotations }: Definition): Finding[] {
  const isGiven = (hint: string): boolean => typeof fieldOf(annotations, hint) === 'boolean';
  if (isGiven('readOnlyHint') || isGiven('destructiveHint')) return [];
  const message =
    'With no hint in its annotations a tool counts as destructive, and every call prompts the user.';
  const fix = 'Set readOnlyHint: true if it only reads, else destructiveHint.';
  return [at('$.annotations', warning('no-annotations', message, fix))];
}
