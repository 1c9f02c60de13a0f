import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { CircuitBreaker } from '../base/circuit-breaker.ts';
import { messageOf } from '../base/errors.ts';
import { SECOND, withDeadline } from '../base/time.ts';
import type { Config } from '../config.ts';
import type { Database } from '../db/database.ts';
import { warnSparingly } from '../log.ts';
import { Folders } from './folders.ts';
import { openBlobStore } from './open.ts';
import { deleteBlobs, getBlob, listStoreUses, listTrash, putBlob, recordStoreUse, removeFromTrash } from './queries.ts';
import type { BlobStore } from './store.ts';

/** Keys that start with this are kept in Postgres. */
export const IN_DATABASE = 'db/';
const MARKER_KEY = 'store-id';
const PROBE_KEY = 'probe';
const TRASH_AT_ONCE = 32;
/** A write gets three seconds, and one more for every 10 MB. */
const writeDeadline = (content: Buffer): number => SECOND * (3 + Math.round(content.length / 10e6));

/** Large content, in a place that every process can read: the blob store if they share it, and otherwise Postgres. */
export class Blobs {
  readonly store: BlobStore;
  readonly folders: Folders;
  /** Whether every process uses this store, as of the last `checkSharing`. */
  shared = false;
  /** It is cached, so that the store takes writes while Postgres is down. */
  #ownFolder: string | undefined;
  readonly #breaker = new CircuitBreaker({
    probe: () => this.store.put(this.#ownFolder + PROBE_KEY, Buffer.from('ready')),
  });

  constructor(
    private readonly db: Database,
    private readonly config: Config,
  ) {
    this.store = openBlobStore(config.blobUrl, config.dataDir);
    this.folders = new Folders(db, this.store, Boolean(config.blobUrl));
  }

  /** Paths differ between machines, so a directory is identified by a marker file inside it. */
  async #storeId(): Promise<string> {
    if (this.config.blobUrl?.startsWith('s3:')) return this.store.description;
    const marker = await this.store.get(MARKER_KEY);
    if (marker) return marker.toString();
    await this.store.put(MARKER_KEY, Buffer.from(randomUUID()));
    return this.#storeId();
  }

  /** A running server passes its role, to tell the others which store it uses. */
  async checkSharing(role?: 'all' | 'web' | 'worker'): Promise<void> {
    this.#ownFolder = await this.folders.own();
    const storeId = await this.#storeId();
    if (role) await recordStoreUse(this.db, storeId, role !== 'web');
    const uses = await listStoreUses(this.db);
    const anotherIsInUse = uses.some((use) => use.isRunning && use.store_id !== storeId);
    const lastWorker = uses.find((use) => use.is_worker);
    // Until a worker has run, a store counts as shared only if it was configured or there is just one machine.
    const meantForAll = Boolean(this.config.blobUrl) || !this.config.databaseUrl;
    this.shared = !anotherIsInUse && (lastWorker ? lastWorker.store_id === storeId : meantForAll);
  }

  /** Throws unless the store takes the content in time. */
  async putInStore(name: string, content: Buffer): Promise<string> {
    this.#ownFolder ??= await this.folders.own();
    const path = this.#ownFolder + name;
    await this.#breaker.run(() => withDeadline(this.store.put(path, content), writeDeadline(content)));
    return name;
  }

  /** Resolves, once the content is durable, to the key that reads it back. `name` must not be used twice. */
  async put(name: string, content: Buffer): Promise<string> {
    try {
      if (this.shared) return await this.putInStore(name, content);
    } catch (error) {
      warnSparingly('The blob store cannot be written; its content goes into Postgres', { cause: messageOf(error) });
    }
    await putBlob(this.db, IN_DATABASE + name, content);
    return IN_DATABASE + name;
  }

  async #find<T>(key: string, read: (path: string) => Promise<T | undefined>): Promise<T | undefined> {
    for (const folder of await this.folders.readable()) {
      const found = await read(folder + key);
      if (found) return found;
    }
    return undefined;
  }

  get(key: string): Promise<Buffer | undefined> {
    return key.startsWith(IN_DATABASE) ? getBlob(this.db, key) : this.#find(key, (path) => this.store.get(path));
  }

  async stream(key: string): Promise<Readable | undefined> {
    if (!key.startsWith(IN_DATABASE)) return this.#find(key, (path) => this.store.stream(path));
    const content = await getBlob(this.db, key);
    return content && Readable.from(content);
  }

  /** Never deletes what another installation may need. */
  async delete(keys: string[]): Promise<void> {
    const inStore = keys.filter((key) => !key.startsWith(IN_DATABASE));
    await deleteBlobs(this.db, keys);
    if (inStore.length === 0) return;
    const folders = await this.folders.deletable();
    for (const folder of folders) await Promise.all(inStore.map((key) => this.store.delete(folder + key)));
  }

  /** Deletes the blobs whose last reference is gone. */
  async emptyTrash(stopping?: AbortSignal): Promise<void> {
    while (!stopping?.aborted) {
      const keys = await listTrash(this.db, TRASH_AT_ONCE);
      if (keys.length === 0) return;
      await this.delete(keys);
      await removeFromTrash(this.db, keys);
    }
  }
}
