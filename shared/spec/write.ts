import { Document, isMap, isScalar, visit } from 'yaml';
import { sameJson } from '../runtime/digest.ts';
import { isMapping } from '../runtime/json.ts';
import { oneLine } from '../runtime/text.ts';
import { branchFor, documentShape, shapeOfField, type Shape } from './shape.ts';
import type { Store } from './store.ts';

/** A field's dotted path, such as `spec.actions.enable`, to the comment above it. The path `''` is the top of the file. */
export type Comments = Readonly<Record<string, string>>;

// The library writes these raw, and to a YAML 1.1 parser they are line breaks or errors.
const UNPRINTABLE = /[\u007F-\u009F\u2028\u2029\uFEFF\uFFFE\uFFFF]/g;

const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

// A block scalar loses the spaces of a first line that has nothing else.
const needsQuotes = (text: string): boolean => /^\s/.test(text) || text.search(UNPRINTABLE) >= 0;

/** In the schema's order, and with nothing that the schema would fill in. */
function tidy(value: unknown, shape: Shape): unknown {
  const branch = isMapping(value) && branchFor(shape, value);
  if (!branch) return value;
  const entries = Object.keys(branch.properties ?? value).flatMap((key): [string, unknown][] => {
    const field = shapeOfField(branch, key) ?? {};
    const inner = tidy(value[key], field);
    return inner === undefined || sameJson(inner, field.default) ? [] : [[key, inner]];
  });
  return Object.fromEntries(entries);
}

/** The key of a field, or of the nearest section around it if the field was left out. */
function keyAt(node: unknown, [step, ...rest]: string[]): { commentBefore?: string | null } | undefined {
  const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
  return pair && isScalar(pair.key) ? (keyAt(pair.value, rest) ?? pair.key) : undefined;
}

/** YAML that loads back to the same store, and that YAML 1.1 tools such as Kustomize read the same way. */
export function specToYaml(store: Store, comments: Comments = {}): string {
  const document = new Document(tidy(store, documentShape), {
    compat: 'yaml-1.1',
    aliasDuplicateObjects: false,
  });
  visit(document, {
    Scalar: (_, scalar) => {
      if (typeof scalar.value === 'string' && needsQuotes(scalar.value)) scalar.type = 'QUOTE_DOUBLE';
    },
  });
  for (const [path, comment] of Object.entries(comments)) {
    const target = keyAt(document.contents, path.split('.')) ?? document;
    const lines = comment.split('\n').map((line) => ` ${oneLine(line, 1000)}`.trimEnd());
    target.commentBefore = (target.commentBefore ? [target.commentBefore, ...lines] : lines).join('\n');
  }
  return document
    .toString({ lineWidth: 0, blockQuote: 'literal', doubleQuotedAsJSON: true })
    .replace(UNPRINTABLE, escape);
}
