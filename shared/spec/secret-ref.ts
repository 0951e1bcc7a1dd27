import * as z from 'zod';
import { PROJECT } from './common.ts';

const secretNameSchema = z
  .string()
  .regex(
    new RegExp(
      `^projects/${PROJECT}(/locations/[a-z][a-z0-9-]{0,62})?/secrets/[\\w-]{1,255}(/versions/[\\w-]{1,63})?$`,
    ),
    'must be projects/PROJECT/secrets/NAME/versions/VERSION, with /locations/REGION after the project for a regional secret',
  )
  .overwrite((name) => (name.split('/').at(-2) === 'secrets' ? `${name}/versions/latest` : name));

export const NOT_A_REFERENCE =
  'must be a reference, {secretManager: projects/PROJECT/secrets/NAME} or {env: NAME}, never the secret itself. If a real one was committed, replace it';

export const secretRefSchema = z
  .union(
    [
      z.strictObject({
        secretManager: secretNameSchema.describe(
          'A Secret Manager version, global or regional. Without `/versions/…` it means the latest.',
        ),
      }),
      z.strictObject({
        env: z
          .string()
          .regex(/^[A-Za-z_]\w{0,127}$/, 'must be the name of an environment variable, with no $')
          .describe('An environment variable of `mcpop run`. Embedded mode only.'),
      }),
    ],
    { error: (issue) => (issue.input === undefined ? 'is required' : NOT_A_REFERENCE) },
  )
  .meta({ title: 'secret' });

export type SecretRef = z.output<typeof secretRefSchema>;
