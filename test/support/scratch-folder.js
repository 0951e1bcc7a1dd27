import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Gives the tests, and the programs that they start, one temporary folder that goes when the run ends. */
export default function useScratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'mcpop-tests-'));
  process.env.TMPDIR = folder;
  process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
}
