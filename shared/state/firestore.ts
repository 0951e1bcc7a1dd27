import firestore from '@google-cloud/firestore';
import { grpc } from 'google-gax';
import DataLoader from 'dataloader';
import * as z from 'zod';
import { CloudClient, hasStatus } from '../google/cloud-client.ts';
import { checkSize, documentSchema, nameOf, queryOf, versionSchema, wireWriteOf } from './firestore-wire.ts';
import { checkWrites } from './keys.ts';
import type { CommitResult, Doc, Key, Range, State, Write } from './state.ts';

const { ABORTED, ALREADY_EXISTS, FAILED_PRECONDITION, NOT_FOUND, RESOURCE_EXHAUSTED } = grpc.status;
const UNMET_EXPECTATION = [ALREADY_EXISTS, FAILED_PRECONDITION, NOT_FOUND];
const SURELY_NOT_WRITTEN = [ABORTED, RESOURCE_EXHAUSTED];

const replySchema = z.object({ found: documentSchema.nullish(), document: documentSchema.nullish() });

export interface FirestoreOptions {
  project: string;
  database: string;
  accessToken?: string;
}

/** The documents of a streamed reply, by their full names. */
function collect(stream: NodeJS.ReadableStream): Promise<Map<string, Doc>> {
  const replies: unknown[] = [];
  const ended = new Promise((resolve, reject) => {
    stream.on('data', (reply) => replies.push(reply));
    stream.on('error', reject).on('end', resolve);
  });
  return ended.then(() => {
    const parsed = z.array(replySchema).parse(replies);
    const found = parsed.flatMap((reply) => reply.found ?? reply.document ?? []);
    return new Map(found.map(({ name, doc }) => [name, doc]));
  });
}

class FirestoreState implements State {
  readonly #client: CloudClient<InstanceType<typeof firestore.v1.FirestoreClient>>;
  readonly #database: string;
  readonly #root: string;
  // A call costs far more CPU than a document does, so the reads of one turn of the event loop share one.
  readonly #reads = new DataLoader<string[], (Doc | undefined)[]>((reads) => this.#readAll(reads), {
    cache: false,
    maxBatchSize: 25,
    batchScheduleFn: (send) => setImmediate(send),
  });

  constructor({ project, database, accessToken }: FirestoreOptions) {
    this.#database = `projects/${project}/databases/${database}`;
    this.#root = `${this.#database}/documents`;
    this.#client = new CloudClient({
      name: `Firestore database ${database} in project ${project}`,
      emulatorSetting: 'FIRESTORE_EMULATOR_HOST',
      accessToken,
      create: (options) => new firestore.v1.FirestoreClient({ ...options, projectId: project }),
    });
  }

  async read(keys: readonly Key[]): Promise<(Doc | undefined)[]> {
    return keys.length === 0 ? [] : this.#reads.load(keys.map((key) => nameOf(this.#root, key)));
  }

  async #readAll(reads: readonly string[][]): Promise<(Doc | undefined)[][]> {
    const request = { database: this.#database, documents: [...new Set(reads.flat())] };
    const found = await this.#client.call((client, options) =>
      collect(client.batchGetDocuments(request, options)),
    );
    return reads.map((names) => names.map((name) => found.get(name)));
  }

  async list(collection: string, range: Range = {}): Promise<Doc[]> {
    const { from = '', before, limit } = range;
    if (limit === 0 || (before !== undefined && before <= from)) return [];
    const request = { parent: this.#root, structuredQuery: queryOf(this.#root, collection, range) };
    const found = await this.#client.call((client, options) => collect(client.runQuery(request, options)));
    return [...found.values()];
  }

  async commit(writes: readonly Write[]): Promise<CommitResult> {
    checkWrites(writes);
    checkSize(this.#root, writes);
    const versions = writes.length === 0 ? [] : await this.#send(writes);
    if (versions) return { committed: true, versions };

    // A database that is missing, or in Datastore mode, answers with the same codes. A read throws for those.
    await this.read(writes.slice(0, 1));
    return { committed: false };
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  #send(writes: readonly Write[]): Promise<string[] | undefined> {
    const request = {
      database: this.#database,
      writes: writes.map((write) => wireWriteOf(this.#root, write)),
    };
    let mayHaveLanded = false;
    return this.#client.call(async (client, options) => {
      try {
        const [{ writeResults, commitTime }] = await client.commit(request, options);
        return (writeResults ?? []).map(({ updateTime }) => versionSchema.parse(updateTime ?? commitTime));
      } catch (error) {
        if (!hasStatus(error, UNMET_EXPECTATION)) {
          mayHaveLanded ||= !hasStatus(error, SURELY_NOT_WRITTEN);
          throw error;
        }
        // What is in the way may be our own earlier try, and then "not committed" would be false.
        if (mayHaveLanded) throw new Error('the reply to a commit was lost, and it may have been written');
        return undefined;
      }
    });
  }
}

export const openFirestoreState = (options: FirestoreOptions): State => new FirestoreState(options);
