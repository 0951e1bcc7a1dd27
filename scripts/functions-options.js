import { fileURLToPath } from 'node:url';

/** How the functions are bundled, for the package's `main` and for the archive alike. */
export const functionsOptions = {
  absWorkingDir: fileURLToPath(new URL('..', import.meta.url)),
  preserveSymlinks: true,
  entryPoints: ['functions/index.ts'],
  // Loading hundreds of small modules was a quarter of a cold start.
  bundle: true,
  // Keeps the lazy imports lazy, so that each function loads only its own libraries.
  splitting: true,
  // Google's load files that lie beside their own, and only a proxy needs undici.
  external: ['@google-cloud/*', 'google-gax', 'google-auth-library', 'undici'],
  platform: 'node',
  format: 'esm',
  target: 'node20',
  // The CommonJS libraries in the bundle still call `require`.
  banner: {
    js: "import { createRequire as __requireFrom } from 'node:module'; const require = __requireFrom(import.meta.url);",
  },
  logLevel: 'warning',
};
