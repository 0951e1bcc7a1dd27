import * as z from 'zod';
import { lineSchema, mapOf } from './common.ts';
import { NOT_A_REFERENCE, secretRefSchema } from './secret-ref.ts';
import { urlSchema } from './url.ts';

const clientIdSchema = lineSchema(512).min(1);

const scopesSchema = z
  .array(
    z
      .string()
      .max(512)
      .regex(/^[!#-[\]-~]+$/, 'must be one scope, in ASCII, with no spaces, quotes or backslashes'),
  )
  .max(200)
  .default([]);

const endpointSchema = urlSchema.refine(
  (url) => !/[?&]client_secret=/i.test(url),
  'must not hold the client secret; give clientSecret a reference to it',
);

const parameterNameSchema = z
  .string()
  .regex(/^[\w.~:[\]-]{1,128}$/, 'must be the name of one query parameter')
  .refine(
    (name) => !/^client_?secret/i.test(name),
    "would show a secret in every user's browser; give clientSecret a reference to it",
  );

export const oauthSchema = z
  .strictObject({
    type: z.literal('oauth').describe('Each user signs in, by the authorization code flow.'),
    authorizationUrl: urlSchema
      .refine(
        (url) => !url.includes('?'),
        'must have no query string; put its parameters in authorizationParams',
      )
      .describe('Where users sign in. No query string.'),
    tokenUrl: endpointSchema.describe('Where Gemini exchanges codes for tokens.'),
    clientId: clientIdSchema.optional().describe('The OAuth client. Required when `clientSecret` is given.'),
    clientSecret: z
      .union([z.literal('none'), secretRefSchema], { error: NOT_A_REFERENCE })
      .optional()
      .describe(
        '`none` is a public client. Left out, the operator does not manage the credentials, and a step that needs them waits.',
      ),
    scopes: scopesSchema.describe('The scopes that users are asked for.'),
    authorizationParams: mapOf(parameterNameSchema, lineSchema(2048), 50)
      .default({})
      .describe('Extra query parameters for the sign-in page, not URL-encoded.'),
    pkce: z.boolean().default(false).describe('Use PKCE.'),
    basicAuth: z
      .boolean()
      .default(true)
      .describe('Send the credentials to `tokenUrl` as HTTP Basic. With `false` they go in the body.'),
  })
  .refine((auth) => auth.clientSecret === undefined || auth.clientId !== undefined, {
    path: ['clientId'],
    error: 'is required when clientSecret is given, since Google takes the two together',
  });

export const authSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('none').describe('Gemini sends no user credentials.') }),
  oauthSchema,
]);

export const clientCredentialsSchema = z
  .strictObject({
    tokenUrl: endpointSchema.describe('Where the probe gets its token.'),
    clientId: clientIdSchema.describe("The probe's own OAuth client."),
    clientSecret: secretRefSchema.describe("That client's secret."),
    scopes: scopesSchema.describe('The scopes that the probe asks for.'),
  })
  .meta({ title: 'client credentials' });
