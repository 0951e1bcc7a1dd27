import { fieldOf, type Definition } from '../mcp/tools.ts';
import { isMapping } from '../runtime/json.ts';
import { at, warning, type Finding } from './finding.ts';

interface Subschema {
  schema: unknown;
  path: string;
  /** The keyword that it sits under. */
  under?: string;
}

type Rule = (subschema: Subschema) => Finding | undefined;

const MAX_FINDINGS_PER_TOOL = 50;
const DROPPED = 'Gemini may drop the tool without a word';

// Only these hold schemas. A `$ref` in an example, or a property that has that name, is data.
const HOLD_MAPS = ['properties', 'patternProperties', '$defs', 'definitions', 'dependentSchemas'];
const HOLD_SCHEMAS = [
  'items',
  'prefixItems',
  'additionalProperties',
  'propertyNames',
  'contains',
  'anyOf',
  'oneOf',
  'allOf',
  'not',
  'if',
  'then',
  'else',
];

/** A long key is left out whole, since a secret that was cut short could no longer be redacted. */
function pathStepFor(key: string): string {
  if (key.length > 64) return '[…]';
  return /^[A-Za-z_$][\w$]*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}

function childrenOf({ schema, path }: Subschema): Subschema[] {
  if (!isMapping(schema)) return [];
  return Object.entries(schema).flatMap(([under, held]): Subschema[] => {
    const child = (rest: string, inner: unknown): Subschema => ({
      schema: inner,
      path: `${path}.${under}${rest}`,
      under,
    });
    if (HOLD_MAPS.includes(under) && isMapping(held))
      return Object.entries(held).map(([key, inner]) => child(pathStepFor(key), inner));
    if (!HOLD_SCHEMAS.includes(under)) return [];
    return Array.isArray(held) ? held.map((inner, index) => child(`[${index}]`, inner)) : [child('', held)];
  });
}

const has = (schema: unknown, keyword: string): boolean => fieldOf(schema, keyword) !== undefined;

const notAnObject: Rule = ({ schema, under }) => {
  if (under !== undefined || fieldOf(schema, 'type') === 'object') return undefined;
  return warning(
    'input-not-object',
    `The input schema is not of type object, as MCP requires. ${DROPPED}.`,
    'Give it "type": "object", even if it has no parameters.',
  );
};

const reference: Rule = ({ schema }) => {
  if (!has(schema, '$ref')) return undefined;
  return warning(
    'schema-ref',
    `The input schema uses $ref. ${DROPPED}.`,
    'Write the referenced schema in its place.',
  );
};

const untypedBranch: Rule = ({ schema, under }) => {
  if (under !== 'anyOf' || has(schema, 'type') || has(schema, '$ref')) return undefined;
  return warning(
    'untyped-branch',
    `A branch of anyOf has no type. ${DROPPED}.`,
    'Give each branch its own "type".',
  );
};

const arrayWithoutItems: Rule = ({ schema }) => {
  if (![fieldOf(schema, 'type')].flat().includes('array') || has(schema, 'items')) return undefined;
  return warning(
    'array-without-items',
    `An array does not say what it holds. ${DROPPED}.`,
    'Add "items" with the type of its elements.',
  );
};

const requiredButAbsent: Rule = ({ schema, path }) => {
  const [required, properties] = [fieldOf(schema, 'required'), fieldOf(schema, 'properties')];
  const isAbsent = (name: unknown): boolean =>
    !(isMapping(properties) && typeof name === 'string' && Object.hasOwn(properties, name));
  const index = Array.isArray(required) ? required.findIndex(isAbsent) : -1;
  if (index < 0) return undefined;
  const message = `"required" names a property that is not defined beside it. ${DROPPED}.`;
  const fix = 'Define the property, or take it out of "required".';
  return at(`${path}.required[${index}]`, warning('required-absent', message, fix));
};

const RULES = [notAnObject, reference, untypedBranch, arrayWithoutItems, requiredButAbsent];

export function schemaFindings({ inputSchema }: Definition): Finding[] {
  const findings: Finding[] = [];
  const queue: Subschema[] = [{ schema: inputSchema, path: '$.inputSchema' }];
  for (const subschema of queue) {
    findings.push(
      ...RULES.flatMap((rule) => rule(subschema) ?? []).map((found) => ({ path: subschema.path, ...found })),
    );
    if (findings.length >= MAX_FINDINGS_PER_TOOL) break;
    for (const child of childrenOf(subschema)) queue.push(child);
  }
  return findings;
}
