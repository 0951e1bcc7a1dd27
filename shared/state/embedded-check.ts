import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { createReadStream, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import type { RootDatabase } from 'lmdb';
import * as z from 'zod';
import { messageOf } from '../runtime/errors.ts';
import { oneLine } from '../runtime/text.ts';

// LMDB trusts its file, and a bad page kills the process that reads it. So another process tries the file
// first, unless its bytes are the very ones that passed the same check when a writer last closed it.

const CRASHES = ['SIGSEGV', 'SIGBUS', 'SIGABRT', 'SIGFPE', 'SIGILL', 'SIGTRAP'];

/** Reads every record, and tries a write, which follows the list of free pages. It also runs as text, so it uses only its arguments. */
function examine(database: RootDatabase<unknown, string>, abort: unknown, knownKey: string): void {
  database.resetReadTxn();
  let unseen = (database.getStats() as { entryCount: number }).entryCount;
  database.getRange().forEach(() => unseen--);
  if (unseen !== 0 || !database.doesExist(knownKey)) throw new Error('records are missing');
  database.transactionSync(() => (database.putSync(knownKey, 0), abort));
}

const TRIAL = `
  const [library, options, knownKey] = process.argv.slice(1);
  const { open, ABORT } = require(library);
  process.on('uncaughtExceptionMonitor', (error) => console.log(error.message));
  (${String(examine)})(open(JSON.parse(options)), ABORT, knownKey);
`;

const failureSchema = z.object({ signal: z.string().nullish(), stdout: z.string().default('') });

const sealOf = (path: string): string => `${path}-checked`;

async function digestOfFile(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

/**
 * Spares the next process the trial, which without a seal only starts more slowly. A file that was damaged
 * while it was open can kill this process here, after its work is committed. The next one then says why.
 */
export async function seal(path: string, ...check: Parameters<typeof examine>): Promise<void> {
  try {
    const digest = await digestOfFile(path);
    examine(...check);
    writeFileSync(sealOf(path), digest);
  } catch {}
}

const isSealed = async (path: string): Promise<boolean> =>
  readFileSync(sealOf(path), 'utf8') === (await digestOfFile(path));

/** What is wrong with the file, if anything is. */
export async function faultOf(options: { path: string }, knownKey: string): Promise<string | undefined> {
  const { path } = options;
  if (statSync(path).size === 0) return 'it is empty';
  if (await isSealed(path).catch(() => false)) return undefined;
  const library = createRequire(import.meta.url).resolve('lmdb');
  const trial = ['--eval', TRIAL, library, JSON.stringify(options), knownKey];
  // The trial needs neither, and Node reads the certificates as it starts.
  const env = { ...process.env, NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined };
  try {
    await promisify(execFile)(process.execPath, trial, { env });
    return undefined;
  } catch (error) {
    const { signal, stdout } = failureSchema.parse(error);
    if (signal && CRASHES.includes(signal)) return `reading it ends in ${signal}`;
    if (stdout) return oneLine(stdout);
    // A process that could not start, or was stopped from outside, says nothing about the file.
    throw new Error(`the check of ${path} did not finish (${signal ?? oneLine(messageOf(error), 100)})`);
  }
}
