#!/usr/bin/env node
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { CODE_CACHE } from './code-cache.ts';

// Runs the bundle of main.ts from the bytecode that the build saved. Compiling it takes longer than most commands do.

type Bundle = (require: NodeJS.Require, filename: string) => void;

const filename = join(__dirname, 'cli.cjs');
const cache = join(__dirname, CODE_CACHE);
const script = new Script(readFileSync(filename, 'utf8'), {
  filename: 'cli.cjs',
  cachedData: existsSync(cache) ? readFileSync(cache) : undefined,
});
(script.runInThisContext() as Bundle)(require, filename);
