import * as z from 'zod';
import { invalid } from './errors.ts';
import type { Json } from './records.ts';
import type { Call } from './world.ts';

const camelCase = (name: string): string =>
  name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());

export const isJson = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const struct = z.record(z.string(), z.unknown());

type Message<Shape extends z.ZodRawShape> = z.ZodType<Partial<z.output<z.ZodObject<Shape>>>>;

/**
 * A protobuf message in JSON: every field is optional, may be spelled in snake case, and is unset by null.
 * `opaque` names the fields that exist in Google's schema but have no rules here.
 */
export function message<Shape extends z.ZodRawShape>(shape: Shape, opaque = ''): Message<Shape> {
  const rest = Object.fromEntries((opaque.match(/\w+/g) ?? []).map((name) => [name, z.unknown()]));
  const normalise = (value: unknown): unknown =>
    isJson(value)
      ? Object.fromEntries(Object.entries(value).flatMap(([k, v]) => (v === null ? [] : [[camelCase(k), v]])))
      : value;
  return z.preprocess(
    normalise,
    z.strictObject({ ...rest, ...shape }).partial(),
  ) as unknown as Message<Shape>;
}

export function parseBody<Body>(schema: z.ZodType<Body>, body: unknown): Body {
  const parsed = schema.safeParse(body ?? {});
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map((issue) =>
    issue.code === 'unrecognized_keys'
      ? `Unknown name "${issue.keys[0]}" at '${issue.path.join('.')}': Cannot find field.`
      : `Invalid value at '${issue.path.join('.')}': ${issue.message}.`,
  );
  throw invalid(`Invalid JSON payload received. ${problems.join(' ')}`);
}

/** The paths to update, in camel case. With no mask, they are the supported fields that were sent. */
export function parseMask({ query }: Call, sent: object, supported: readonly string[]): string[] {
  const mask = query.get('updateMask') ?? query.get('update_mask');
  if (!mask) return supported.filter((path) => path in sent);
  const paths = mask.split(',').map(camelCase);
  const unsupported = paths.find((path) => !supported.includes(path));
  if (unsupported !== undefined)
    throw invalid(`Field "updateMask" contains an unsupported path "${unsupported}".`);
  return paths;
}

const isEmpty = (value: unknown): boolean =>
  value === undefined || value === false || value === '' || (Array.isArray(value) && value.length === 0);

function copyOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copyOf);
  return isJson(value) ? withoutEmpty(value) : value;
}

/** A deep copy without the false, empty and unset fields, which protobuf leaves out of a reply. */
export function withoutEmpty(fields: object): Json {
  const kept: Json = {};
  for (const [name, value] of Object.entries(fields as Json)) {
    if (!isEmpty(value)) kept[name] = copyOf(value);
  }
  return kept;
}

export function pageOf<Item>(
  call: Call,
  all: Item[],
  defaultSize: number,
): { items: Item[]; nextPageToken?: string } {
  const asked = Number(call.query.get('pageSize') ?? 0);
  if (!Number.isInteger(asked) || asked < 0)
    throw invalid('Field "pageSize" must be a non-negative integer.');
  const token = call.query.get('pageToken');
  // The tokens hold "+", "/" and "=", as Google's can, so a client that fails to encode one is refused.
  const start = token ? Number(/^page\+\/(\d+)=$/.exec(token)?.[1]) : 0;
  if (Number.isNaN(start)) throw invalid('Field "pageToken" is not valid.');
  const end = start + Math.min(asked || defaultSize, call.world.limits.maxPageSize);
  return { items: all.slice(start, end), ...(end < all.length && { nextPageToken: `page+/${end}=` }) };
}

export function checkId(field: string, id: string): void {
  if (!/^[a-z0-9][a-z0-9_-]{0,62}$/.test(id)) {
    throw invalid(`Field "${field}" must conform to RFC-1034, with a length limit of 63 characters.`);
  }
}

export function checkDisplayName(name: string | undefined): asserts name is string {
  if (!name || Array.from(name).length > 128)
    throw invalid('A display name of 1 to 128 characters is required.');
}

export const timestamp = (ms: number): string => new Date(ms).toISOString();
