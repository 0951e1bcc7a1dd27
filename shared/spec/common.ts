import * as z from 'zod';

/** Source of a regular expression for a project id (perhaps scoped by a domain) or number. */
export const PROJECT = '(?:(?:[a-z0-9.-]{1,63}:)?[a-z](?:[a-z0-9-]{0,28}[a-z0-9])?|[1-9][0-9]{0,18})';

export const idSchema = z
  .string()
  .regex(
    /^[a-z0-9]([a-z0-9_-]{0,61}[a-z0-9])?$/,
    'must be 1 to 63 lower-case letters, digits, hyphens or underscores, with a letter or digit at each end',
  );

export const lineSchema = (maxLength: number): z.ZodString =>
  z
    .string()
    .max(maxLength)
    .refine((text) => !/\p{Cc}/u.test(text), 'must be one line, with no control characters');

/** A map of bounded size. Zod leaves a `__proto__` key out without a word, so that key is refused first. */
export function mapOf<Value extends z.ZodType>(
  key: z.ZodString,
  value: Value,
  maxEntries: number,
): z.ZodType<Record<string, z.output<Value>>, Record<string, z.input<Value>>> {
  return z.preprocess(
    (input: Record<string, z.input<Value>>, context) => {
      const keys = typeof input === 'object' && input !== null ? Object.keys(input) : [];
      if (keys.includes('__proto__')) {
        context.addIssue({ code: 'custom', path: ['__proto__'], message: 'cannot be used as a key' });
      }
      if (keys.length > maxEntries) {
        context.addIssue(`has ${keys.length} entries, and the limit is ${maxEntries}`);
      }
      return input;
    },
    z.record(key, value),
  );
}

export const labelsSchema = mapOf(
  z
    .string()
    .regex(
      /^[A-Za-z0-9][\w./-]{0,127}$/,
      'must be up to 128 letters, digits or any of _ . / -, starting with a letter or digit',
    ),
  lineSchema(256),
  64,
);

export const apiVersionSchema = z.literal('mcpop/v1').describe('The version of this format.');

export const metadataSchema = z
  .strictObject({
    name: idSchema.describe(
      'Its identity, whatever file it is in. Up to 63 lower-case letters, digits, `-` and `_`.',
    ),
    labels: labelsSchema.default({}).describe('Up to 64 labels. Alert routes select stores by them.'),
  })
  .describe('Name and labels.');
