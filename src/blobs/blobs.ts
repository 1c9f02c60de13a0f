import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { messageOf } from '../base/errors.ts';
import { warnSparingly } from '../base/log.ts';
import { SECOND, withDeadline } from '../base/time.ts';
import {
  deleteBlobs,
  getBlob,
  listTrash,
  otherStoreUse,
  putBlob,
  recordStoreUse,
  removeFromTrash,
} from '../db/blobs.ts';
import type { Database } from '../db/database.ts';
import type { Config } from '../settings/environment.ts';
import { Folders } from './folders.ts';
import { openBlobStore } from './open.ts';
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
  /** As of the last `checkSharing`. */
  shared = false;
  /** Remembered, so that the store takes writes while Postgres is away. */
  #ownFolder: string | undefined;
  /** Set by a failed write and cleared by a probe, so that an outage costs one deadline and not one for each blob. */
  #isAway = false;
  #probe: Promise<void> | undefined;

  constructor(
    private readonly db: Database,
    private readonly config: Config,
  ) {
    this.store = openBlobStore(config.blobUrl, config.dataDir);
    this.folders = new Folders(db, this.store, Boolean(config.blobUrl));
  }

  /** Two paths may lead to one directory and one path to two, so a directory is known by a marker inside it. */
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
    const { contested, workers_store } = await otherStoreUse(this.db, storeId);
    // Before any worker has run, only a store that was named on purpose, or a lone machine's, can be relied on.
    const meantForAll = Boolean(this.config.blobUrl) || !this.config.databaseUrl;
    this.shared = !contested && (workers_store === null ? meantForAll : workers_store === storeId);
  }

  /** Throws unless the store takes the content in time. */
  async putInStore(name: string, content: Buffer): Promise<string> {
    const folder = this.#ownFolder ?? (await this.folders.own());
    if (this.#isAway) {
      this.#probe ??= this.#probeStore(folder);
      throw new Error(`The last write to ${this.store.description} failed`);
    }
    await withDeadline(this.store.put(folder + name, content), writeDeadline(content)).catch((error: unknown) => {
      this.#isAway = true;
      throw error;
    });
    return name;
  }

  async #probeStore(folder: string): Promise<void> {
    this.#isAway = await this.store.put(folder + PROBE_KEY, Buffer.from('ready')).then(
      () => false,
      () => true,
    );
    this.#probe = undefined;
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
