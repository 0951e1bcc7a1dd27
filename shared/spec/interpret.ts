import * as z from 'zod';
import { isMapping } from '../runtime/json.ts';
import type { Path } from './problems.ts';
import { branchesOf, branchFor, shapeOfField, sameWord, type Shape } from './shape.ts';
import { nearest } from './unknown-field.ts';

const yesOrNo = z.stringbool({ truthy: ['true', 'yes', 'on'], falsy: ['false', 'no', 'off'] });

type OnUnknown = (key: string, parent: Path, shape: Shape) => void;

// A space for the T, no seconds, or no colon in the offset: none of these leaves the instant in doubt.
const LOOSE_TIME = /^([\d-]{10})[ Tt](\d\d:\d\d)(:[\d.]+)? ?(?:[Zz]|UTC|([+-]\d\d):?(\d\d))$/;

function asRfc3339(text: string): string {
  const [, day, time, seconds = ':00', hours, minutes] = LOOSE_TIME.exec(text) ?? [];
  if (!day) return text;
  return `${day}T${time}${seconds}${hours ? `${hours}:${minutes}` : 'Z'}`;
}

function interpretText(text: string, shape: Shape): unknown {
  if (shape.type === 'boolean') return yesOrNo.safeParse(text).data ?? text;
  if (shape.items?.type === 'string') return text.split(/,?\s+/).filter(Boolean);
  if (shape.title === 'time') return asRfc3339(text);
  const words = branchesOf(shape).flatMap((branch) => branch.enum ?? [branch.const]);
  return words.find((word) => sameWord(word, text)) ?? text;
}

// A list or section whose lines are all commented out is empty. A blank `mode:` is more likely a slip.
const mayBeBlank = (shape: Shape): boolean => shape.type === 'array' || shape.type === 'object';

/** The required field that a mistyped key stands for. Reading it as that field spares a second, false problem. */
const meantBy = (key: string, value: object, { required = [] }: Shape): string | undefined =>
  nearest(
    key,
    required.filter((name) => !(name in value)),
  );

/** The form whose required key a mapping's first key resembles. Where a `kind` or `type` decides, nothing is guessed. */
function mistypedBranch(shape: Shape, value: object): Shape | undefined {
  if (shape.oneOf) return undefined;
  const [first = ''] = Object.keys(value);
  return branchesOf(shape).find((branch) => meantBy(first, value, branch));
}

/** Gives text the type that its field has, and leaves whatever does not fit for the schema to refuse. */
export function interpret(value: unknown, shape: Shape, onUnknown: OnUnknown, path: Path = []): unknown {
  if (typeof value === 'string') return interpretText(value, shape);
  const { items } = shape;
  if (Array.isArray(value) && items) {
    return value.map((item, index) => interpret(item, items, onUnknown, [...path, index]));
  }
  if (!isMapping(value)) return value;
  const branch = branchFor(shape, value) ?? mistypedBranch(shape, value);
  if (!branch) return value;
  const entries = Object.entries(value).flatMap(([typed, inner]): [string, unknown][] => {
    const known = shapeOfField(branch, typed) !== undefined;
    if (!known) onUnknown(typed, path, branch);
    const key = known ? typed : (meantBy(typed, value, branch) ?? typed);
    const field = shapeOfField(branch, key);
    if (!field) return [];
    if (inner === null && branch.properties && mayBeBlank(field)) return [];
    return [[key, interpret(inner, field, onUnknown, [...path, key])]];
  });
  return Object.fromEntries(entries);
}
