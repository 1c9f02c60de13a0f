import { open, opendir, readFile, rmdir, stat, unlink } from 'node:fs/promises';
import { join, posix } from 'node:path';
import type { Readable } from 'node:stream';
import { now } from '../base/clock.ts';
import { codeOf } from '../base/errors.ts';
import { DAY } from '../base/time.ts';
import { isUnfinishedWrite, unlessMissing, writeFileDurably } from '../files.ts';
import { type BlobInfo, type BlobStore, checkKey } from './store.ts';

const PUT_ATTEMPTS = 5;

export class DirectoryStore implements BlobStore {
  readonly description: string;

  constructor(private readonly root: string) {
    this.description = root;
  }

  async put(key: string, data: Buffer): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await writeFileDurably(this.pathOf(key), data);
      } catch (error) {
        // A delete beside this write can remove the folder while it is still empty.
        if (codeOf(error) !== 'ENOENT' || attempt === PUT_ATTEMPTS) throw error;
      }
    }
  }

  async get(key: string): Promise<Buffer | undefined> {
    return unlessMissing(readFile(this.pathOf(key)));
  }

  async stream(key: string): Promise<Readable | undefined> {
    return (await unlessMissing(open(this.pathOf(key))))?.createReadStream();
  }

  async delete(key: string): Promise<void> {
    await unlessMissing(unlink(this.pathOf(key)));
    try {
      // Emptied folders go too, except the few at the top, which are in constant use.
      for (let folder = posix.dirname(key); folder.lastIndexOf('/') > 0; folder = posix.dirname(folder)) {
        await rmdir(this.pathOf(folder));
      }
    } catch (error) {
      if (codeOf(error) !== 'ENOTEMPTY' && codeOf(error) !== 'ENOENT') throw error;
    }
  }

  list(prefix: string): AsyncIterable<BlobInfo> {
    return this.walk(prefix.slice(0, prefix.lastIndexOf('/') + 1), prefix);
  }

  private async *walk(folder: string, prefix: string): AsyncIterable<BlobInfo> {
    for await (const entry of (await unlessMissing(opendir(folder ? this.pathOf(folder) : this.root))) ?? []) {
      const key = folder + entry.name;
      if (!key.startsWith(prefix)) continue;
      if (entry.isDirectory()) {
        yield* this.walk(`${key}/`, prefix);
        continue;
      }
      const stats = await unlessMissing(stat(this.pathOf(key)));
      if (!stats?.isFile()) continue;
      if (!isUnfinishedWrite(entry.name)) yield { key, bytes: stats.size, modified: stats.mtime };
      // A file that a crash left half written is never listed, so it has to be removed here.
      else if (stats.mtimeMs < now() - DAY) await unlessMissing(unlink(this.pathOf(key)));
    }
  }

  private pathOf(key: string): string {
    return join(this.root, checkKey(key));
  }
}
