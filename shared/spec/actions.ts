import * as z from 'zod';
import { mapOf } from './common.ts';
import { covers, isPattern } from './patterns.ts';

export const MAX_ENABLED_ACTIONS = 100;
const MAX_ENTRIES = 1000;

// Syntax from globs and regular expressions would be taken literally, and an exclusion would then exclude nothing.
const selectorSchema = z
  .string()
  .max(256)
  .refine(
    (entry) => !entry.startsWith('!'),
    'must not start with "!"; list what stays off in actions.exclude',
  )
  .refine(
    (entry) => !/[?[\]{}|\\^]|[_-]\.\*/.test(entry),
    'may use no wildcard but *, and is no regular expression',
  )
  .refine((entry) => !/\p{Quotation_Mark}/u.test(entry), 'holds a quotation mark. Is it a curly one?')
  .refine(
    (entry) => !/[\s,\p{C}]/u.test(entry),
    'must be one tool, with no spaces, commas or invisible characters',
  );

/** May be empty, which is how citations name their default. */
export const toolKeySchema = selectorSchema.refine(
  (entry) => !isPattern(entry),
  'must be the name of one tool, not a pattern',
);

const entriesSchema = (entry: z.ZodString): z.ZodDefault<z.ZodArray<z.ZodString>> =>
  z.array(entry.min(1)).max(MAX_ENTRIES).default([]);

export const actionsSchema = z
  .strictObject({
    enable: entriesSchema(selectorSchema).describe(
      'Tools to turn on: up to 100 names, and `*` patterns. A pattern takes only tools marked `readOnlyHint`.',
    ),
    exclude: entriesSchema(selectorSchema).describe(
      'Names and patterns that stay off, even if `enable` has them.',
    ),
    allowUnconfirmed: entriesSchema(toolKeySchema).describe(
      'Tools approved to lose their confirmation prompt. Names only.',
    ),
    pins: mapOf(
      toolKeySchema.min(1),
      z
        .string()
        .regex(
          /^sha256:[0-9a-f]{64}$/,
          'must be sha256: and 64 lower-case hex digits, as mcpop doctor prints it',
        ),
      MAX_ENTRIES,
    )
      .default({})
      .describe('Tool name to the `sha256:…` of its reviewed definition. A tool that differs is held off.'),
    reload: z
      .enum(['api', 'catalog', 'manual'])
      .default('api')
      .describe(
        "How Google learns of changed tools: the console's own method, a write of the probed list, or a person.",
      ),
  })
  .superRefine(({ enable, exclude }, context) => {
    // A list that is too long has its own error, and would be slow to match.
    const isTooLong = Math.max(enable.length, exclude.length) > MAX_ENTRIES;
    if (isTooLong || enable.length <= MAX_ENABLED_ACTIONS) return;
    const { size } = new Set(enable.filter((entry) => !isPattern(entry) && !covers(exclude, entry)));
    if (size <= MAX_ENABLED_ACTIONS) return;
    context.addIssue({
      code: 'custom',
      path: ['enable'],
      message: `names ${size} tools, and Gemini allows ${MAX_ENABLED_ACTIONS} a store. Drop some, or split them between two stores`,
    });
  });
