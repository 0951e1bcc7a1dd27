import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import DataLoader from 'dataloader';
import type { RootDatabase } from 'lmdb';
import { createDatabase, openDatabase, sealDatabase, SEQUENCE } from './embedded-file.ts';
import { checkWrites, pathOf } from './keys.ts';
import { isPresent, prepareFolder, unusableFolder } from './state-folder.ts';
import type { CommitResult, Doc, Key, Range, State, Write } from './state.ts';

const fileIn = (dir: string): string => join(dir, 'state.mdb');

class EmbeddedState implements State {
  readonly #database: RootDatabase<unknown, string>;
  readonly #dir: string;
  #hasWritten = false;
  // Commits of one turn of the event loop share a transaction, and so one flush to the disk. lmdb can
  // batch by itself, but on a full disk that raises rejections which nobody can catch.
  readonly #commits = new DataLoader<readonly Write[], CommitResult>(async (batch) => this.#flush(batch), {
    cache: false,
    batchScheduleFn: (flush) => setImmediate(flush),
  });

  constructor(database: RootDatabase<unknown, string>, dir: string) {
    this.#database = database;
    this.#dir = dir;
  }

  async read(keys: readonly Key[]): Promise<(Doc | undefined)[]> {
    // lmdb keeps a snapshot until the next timer, which would hide what another process just committed.
    this.#database.resetReadTxn();
    return keys.map((key) => this.#get(key));
  }

  async list(collection: string, { tag, from = '', before = '~', limit }: Range = {}): Promise<Doc[]> {
    this.#database.resetReadTxn();
    const docs: Doc[] = [];
    const range = { start: `${collection}/${from}`, end: `${collection}/${before}` };
    for (const { value } of this.#database.getRange(range)) {
      if (docs.length === limit) break;
      const doc = value as Doc;
      if (tag === undefined || doc.tag === tag) docs.push(doc);
    }
    return docs;
  }

  async commit(writes: readonly Write[]): Promise<CommitResult> {
    checkWrites(writes);
    return this.#commits.load(writes);
  }

  async close(): Promise<void> {
    // Lets the commits that are waiting go first.
    await nextTurn();
    if (this.#hasWritten) await sealDatabase(this.#database, fileIn(this.#dir));
    await this.#database.close();
  }

  #flush(batch: readonly (readonly Write[])[]): CommitResult[] {
    try {
      return this.#database.transactionSync(() => batch.map((writes) => this.#apply(writes)));
    } catch (error) {
      throw unusableFolder(this.#dir, error);
    }
  }

  #get(key: Key): Doc | undefined {
    return this.#database.get(pathOf(key)) as Doc | undefined;
  }

  #apply(writes: readonly Write[]): CommitResult {
    if (writes.some((write) => (this.#get(write)?.version ?? null) !== write.expect)) {
      return { committed: false };
    }
    this.#hasWritten = true;
    const sequence = Number(this.#database.get(SEQUENCE)) + 1;
    const version = String(sequence);
    this.#database.putSync(SEQUENCE, sequence);
    for (const write of writes) {
      if (write.content === null) this.#database.removeSync(pathOf(write));
      else this.#database.putSync(pathOf(write), { ...write.content, id: write.id, version });
    }
    return { committed: true, versions: writes.map(() => version) };
  }
}

/** State in a folder that several processes can share. Undefined when there is none and `create` is false. */
export async function openEmbeddedState(
  dir: string,
  options: { create: boolean },
): Promise<State | undefined> {
  const path = fileIn(dir);
  try {
    const exists = isPresent(path);
    if (!exists && !options.create) return undefined;
    prepareFolder(dir);
    const isNew = !exists && (await createDatabase(path));
    return new EmbeddedState(await openDatabase(path, isNew), dir);
  } catch (error) {
    throw unusableFolder(dir, error);
  }
}
