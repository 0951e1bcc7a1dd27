import { randomUUID } from 'node:crypto';
import { accessSync, constants, existsSync, linkSync, rmSync } from 'node:fs';
import { ABORT, open, type RootDatabase } from 'lmdb';
import { faultOf, seal } from './embedded-check.ts';

/** Holds the last version given out. No record has this key, as it has no slash. */
export const SEQUENCE = 'sequence';

// Without overlappingSync, a commit is on the disk before any process can see it.
const OPTIONS = { noSubdir: true, encoding: 'json', overlappingSync: false, maxReaders: 1024 } as const;

/** The file appears whole or not at all, so an empty one is always damage and never a fresh start. False if another process made it. */
export async function createDatabase(path: string): Promise<boolean> {
  const draft = `${path}.${randomUUID()}`;
  try {
    const database = open({ ...OPTIONS, path: draft });
    database.putSync(SEQUENCE, 0);
    await database.close();
    linkSync(draft, path);
    return true;
  } catch (error) {
    if (!existsSync(path)) throw error;
    return false;
  } finally {
    for (const file of [draft, `${draft}-lock`]) rmSync(file, { force: true });
  }
}

export async function openDatabase(path: string, isNew: boolean): Promise<RootDatabase<unknown, string>> {
  for (const file of [path, `${path}-lock`].filter((name) => existsSync(name))) {
    accessSync(file, constants.R_OK | constants.W_OK);
  }
  const fault = isNew ? undefined : await faultOf({ ...OPTIONS, path }, SEQUENCE);
  if (fault) {
    throw new Error(
      `${path} is damaged (${fault}). Restore it from a backup, or move the folder aside and run again: ` +
        'the stores at Google are adopted, but history and overrides are lost.',
    );
  }
  return open<unknown, string>({ ...OPTIONS, path });
}

export const sealDatabase = (database: RootDatabase<unknown, string>, path: string): Promise<void> =>
  seal(path, database, ABORT, SEQUENCE);
