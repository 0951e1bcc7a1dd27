import type * as z from 'zod';
import { isMapping } from '../runtime/json.ts';
import { interpret } from './interpret.ts';
import { type Fault, fieldName, type Path } from './problems.ts';
import type { Route } from './route.ts';
import { documentSchema, documentShape } from './shape.ts';
import type { Store } from './store.ts';
import { unknownField } from './unknown-field.ts';

export const MAX_PROBLEMS = 1000;

const NOUNS: Record<string, string> = { string: 'text', boolean: 'true or false', array: 'a list' };

const oneOf = (words: readonly unknown[]): string => `must be ${words.map(String).join(' or ')}`;

const wording: z.core.$ZodErrorMap = (issue) => {
  if (issue.input === undefined) return 'is required';
  if (issue.input === null) return 'has no value. Give it one, in quotes if it is null or starts with #';
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${NOUNS[issue.expected] ?? 'a mapping of keys to values'}`;
    case 'invalid_value':
      return oneOf(issue.values);
    case 'invalid_union':
      return 'options' in issue && Array.isArray(issue.options) ? oneOf(issue.options) : undefined;
    case 'too_small':
      return 'must not be empty';
    case 'too_big':
      return `is over the limit of ${issue.maximum} ${issue.origin === 'array' ? 'entries' : 'characters'}`;
    default:
      return undefined;
  }
};

/** The value as a whole was refused, and not a part of it. */
const isOtherForm = (issue: z.core.$ZodIssue): boolean => issue.path.length === 0;

/** Of a field with several forms, the faults of the form that was meant, where that shows. */
function faultsOf(issue: z.core.$ZodIssue, parent: Path): Fault[] {
  const path = [...parent, ...issue.path];
  if (issue.code === 'invalid_key') return issue.issues.flatMap((inner) => faultsOf(inner, path));
  const meant = issue.code === 'invalid_union' && issue.errors.find((form) => !form.some(isOtherForm));
  if (meant) return meant.flatMap((inner) => faultsOf(inner, path));
  return [{ path, message: `${fieldName(path)} ${issue.message}` }];
}

function notASpec(value: unknown): string | undefined {
  if (Array.isArray(value)) return 'the document is a list; give each spec its own, with --- between them';
  if (!isMapping(value) || !('kind' in value || 'apiVersion' in value)) {
    return 'the document is not a spec: it needs apiVersion (mcpop/v1) and kind (McpStore or AlertRoute)';
  }
  if (value.kind === 'Kustomization')
    return 'this is a kustomization; pipe `kustomize build` into mcpop instead';
  return undefined;
}

/** A YAML document's value as a spec, or everything that is wrong with it. */
export function checkDocument(value: unknown): Store | Route | Fault[] {
  const message = notASpec(value);
  if (message) return [{ path: [], message }];
  const faults: Fault[] = [];
  const typed = interpret(value, documentShape, (key, parent, shape) => {
    if (faults.length <= MAX_PROBLEMS) faults.push(unknownField(key, parent, shape));
  });
  const parsed = documentSchema.safeParse(typed, { error: wording });
  if (parsed.success) return faults.length > 0 ? faults : parsed.data;
  const refused = parsed.error.issues.slice(0, MAX_PROBLEMS + 1).flatMap((issue) => faultsOf(issue, []));
  // A field's first fault says enough.
  const byField = new Map(refused.reverse().map((fault) => [JSON.stringify(fault.path), fault]));
  return [...faults, ...[...byField.values()].reverse()];
}
