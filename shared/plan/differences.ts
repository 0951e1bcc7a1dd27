import { sameJson } from '../runtime/digest.ts';
import { isMapping } from '../runtime/json.ts';
import { without } from '../runtime/names.ts';
import { listOf, oneLine } from '../runtime/text.ts';

const SHOWN_LENGTH = 120;

export interface Difference {
  /** Dotted, such as `health.interval`. */
  path: string;
  text: string;
}

const shown = (value: unknown): string =>
  value === undefined || value === '' ? '(none)' : oneLine(JSON.stringify(value), SHOWN_LENGTH);

const isNames = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((entry) => typeof entry === 'string');

function describe(before: unknown, after: unknown): string {
  if (isNames(before) && isNames(after)) {
    const parts = Object.entries({ adds: without(after, before), drops: without(before, after) })
      .filter(([, names]) => names.length > 0)
      .map(([verb, names]) => `${verb} ${listOf(names, Infinity)}`);
    return parts.join('; ') || 'reordered';
  }
  const [was, is] = [shown(before), shown(after)];
  return was === is ? `changes past its first ${SHOWN_LENGTH} characters` : `${was} → ${is}`;
}

/** The leaves at which two values differ. */
export function differences(before: unknown, after: unknown, path: string = ''): Difference[] {
  if (sameJson(before, after)) return [];
  if (!isMapping(before) || !isMapping(after)) return [{ path, text: `${path}: ${describe(before, after)}` }];
  const [was, is] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...was.keys(), ...is.keys()])].flatMap((key) =>
    differences(was.get(key), is.get(key), path ? `${path}.${key}` : key),
  );
}
