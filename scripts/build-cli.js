// Bundles the CLI with its libraries, and compiles it ahead of time for cli/launch.ts.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';
import { CODE_CACHE } from '../dist/cli/code-cache.js';

const common = { bundle: true, platform: 'node', format: 'cjs', target: 'node20', logLevel: 'warning' };

rmSync('dist/bin', { recursive: true, force: true });
await build({ ...common, entryPoints: ['cli/launch.ts'], outfile: 'dist/bin/mcpop.cjs' });
await build({
  ...common,
  entryPoints: ['cli/main.ts'],
  outfile: 'dist/bin/cli.cjs',
  minifyWhitespace: true,
  minifySyntax: true,
  external: [
    // These load native code, or files that lie beside their own.
    'lmdb',
    'fs-native-extensions',
    '@google-cloud/*',
    'google-gax',
    'google-auth-library',
    // Only a proxy or the demo needs these, and every command would pay for their size.
    'undici',
    '@modelcontextprotocol/server',
    '@modelcontextprotocol/node',
  ],
  // A script that comes from bytecode cannot use `import()`. What was lazy stays lazy.
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': '__filename' },
  banner: { js: '(function (require, __filename) { "use strict";' },
  footer: { js: '})' },
  legalComments: 'external',
});

// V8 would compile each function only at its first call. It refuses bytecode saved under other flags.
setFlagsFromString('--no-lazy');
const script = new Script(readFileSync('dist/bin/cli.cjs', 'utf8'), { filename: 'cli.cjs' });
setFlagsFromString('--lazy');
writeFileSync(`dist/bin/${CODE_CACHE}`, script.createCachedData());
