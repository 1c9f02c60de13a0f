// A blob's key is the same in every copy of a database. Its path in the store is the installation's folder plus the key.
import type { Database } from '../db/database.ts';
import {
  becomeCopy,
  countHeartbeat,
  type Installation,
  openInstallation,
  readInstallation,
  wasLoadedFromDump,
} from '../db/installation.ts';
import type { BlobStore } from './store.ts';

const TOP_LEVEL = '';
const HEARTBEAT_KEY = 'heartbeat';

export const folderPath = (blobFolder: string): string => `installations/${blobFolder}/`;

/** Where a blob may lie, the likeliest place first. */
export function readableFolders({ blobFolder, formerBlobFolders, topLevelBlobs }: Installation): string[] {
  return [...[blobFolder, ...formerBlobFolders].map(folderPath), ...(topLevelBlobs === 'none' ? [] : [TOP_LEVEL])];
}

/** The folders of a store that belong to one database. */
export class Folders {
  constructor(
    private readonly db: Database,
    private readonly store: BlobStore,
    /** Whether the store was named in a setting, which a copy of the database may have been given too. */
    private readonly isNamed: boolean,
  ) {}

  /** Where blobs are written. */
  async own(): Promise<string> {
    return folderPath((await openInstallation(this.db, { keepId: true })).blobFolder);
  }

  async readable(): Promise<string[]> {
    return readableFolders(await readInstallation(this.db));
  }

  /** Where blobs may be deleted, the own folder first. It asks the store, which alone reveals a copied disk. */
  async deletable(): Promise<[own: string, ...others: string[]]> {
    let installation = await openInstallation(this.db, { keepId: true });
    if ((await this.#isBehindStore(installation)) || (await this.#sharesTopLevel(installation))) {
      installation = await becomeCopy(this.db, installation.blobFolder, { keepId: true });
    }
    const own = folderPath(installation.blobFolder);
    return installation.topLevelBlobs === 'own' ? [own, TOP_LEVEL] : [own];
  }

  /** Leaves a sign in the store that every earlier snapshot of this database is out of date. */
  async writeHeartbeat(): Promise<void> {
    await this.deletable();
    const { blobFolder, heartbeat } = await countHeartbeat(this.db);
    await this.store.put(folderPath(blobFolder) + HEARTBEAT_KEY, Buffer.from(String(heartbeat)));
  }

  async #isBehindStore({ blobFolder }: Installation): Promise<boolean> {
    const inStore = Number(String((await this.store.get(folderPath(blobFolder) + HEARTBEAT_KEY)) ?? 0));
    // The database is read second, as another worker may be counting just now.
    return inStore > (await readInstallation(this.db)).heartbeat;
  }

  /** Copies from before there were folders have one id and the same blobs. The first to say so owns those. */
  async #sharesTopLevel({ id, blobFolder, topLevelBlobs }: Installation): Promise<boolean> {
    if (topLevelBlobs !== 'own') return false;
    const key = `top-level-owners/${id}`;
    const owner = await this.store.get(key);
    if (owner) return owner.toString() !== blobFolder;
    // The original may still run a version that leaves no such sign.
    if (this.isNamed && (await wasLoadedFromDump(this.db))) return true;
    await this.store.put(key, Buffer.from(blobFolder));
    return false;
  }
}
