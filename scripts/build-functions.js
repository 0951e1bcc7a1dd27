import { rmSync } from 'node:fs';
import { build } from 'esbuild';
import { functionsOptions } from './functions-options.js';

rmSync('dist/functions', { recursive: true, force: true });
await build({ ...functionsOptions, outdir: 'dist/functions' });
