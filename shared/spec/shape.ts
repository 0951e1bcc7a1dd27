import * as z from 'zod';
import { routeSchema } from './route.ts';
import { storeSchema } from './store.ts';

/** The part of JSON Schema that our schemas produce: plain data for the loader, the writer and the docs to walk. */
export interface Shape {
  title?: string;
  description?: string;
  type?: string;
  const?: string;
  enum?: string[];
  default?: unknown;
  properties?: Record<string, Shape>;
  required?: string[];
  additionalProperties?: Shape | false;
  items?: Shape;
  anyOf?: Shape[];
  oneOf?: Shape[];
}

export const documentSchema = z.discriminatedUnion('kind', [storeSchema, routeSchema]).meta({
  title: 'mcpop spec',
  description: 'An McpStore or an AlertRoute.',
});

export const documentShape = z.toJSONSchema(documentSchema, {
  io: 'input',
  // The draft that editors support best.
  target: 'draft-7',
  // Zod leaves out the default of a field that has a preprocessing step anywhere in it.
  override: ({ zodSchema, jsonSchema }) => {
    const { def } = zodSchema._zod;
    if (def.type === 'default' || def.type === 'prefault') jsonSchema.default = def.defaultValue;
  },
}) as Shape;

export const branchesOf = (shape: Shape): Shape[] =>
  (shape.anyOf ?? shape.oneOf)?.flatMap(branchesOf) ?? [shape];

export const shapeOfField = (shape: Shape, key: string): Shape | undefined =>
  shape.properties && Object.hasOwn(shape.properties, key)
    ? shape.properties[key]
    : shape.additionalProperties || undefined;

export const sameWord = (word: string | undefined, typed: unknown): boolean =>
  typeof typed === 'string' && word?.toLowerCase() === typed.trim().toLowerCase();

/** Which of a field's forms a mapping has: the one that its `kind` or `type` names, else the one with most of its keys. */
export function branchFor(shape: Shape, value: Record<string, unknown>): Shape | undefined {
  if (shape.type === 'object') return shape;
  if (shape.oneOf) {
    return shape.oneOf.find(({ properties }) =>
      ['kind', 'type'].some((key) => sameWord(properties?.[key]?.const, value[key])),
    );
  }
  const keysIn = ({ properties = {} }: Shape): number =>
    Object.keys(properties).filter((key) => key in value).length;
  return branchesOf(shape)
    .filter((branch) => keysIn(branch) > 0)
    .sort((left, right) => keysIn(right) - keysIn(left))[0];
}
