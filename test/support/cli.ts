import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const repoRoot = fileURLToPath(new URL('../..', import.meta.url));

/** Starts the built CLI. `output` grows as it prints; `done` settles when it exits. */
export function startCli(args, { env = {}, cwd = repoRoot, input = '' } = {}) {
  const child = spawn(process.execPath, [join(repoRoot, 'dist/bin/mcpop.cjs'), ...args], {
    cwd,
    env: { ...process.env, NO_COLOR: '1', ...env },
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  // A command that refuses its input stops reading it.
  child.stdin.on('error', () => {}).end(input);
  const done = once(child, 'close').then(([code]) => ({ code, ...output }));
  return { child, output, done };
}

export const runCli = (args, options) => startCli(args, options).done;

/** A new temporary folder that holds `files`, a map of relative path to content. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'mcpop-'));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}
