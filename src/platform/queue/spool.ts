import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, messageOf } from '../base/errors.ts';
import { MINUTE } from '../base/time.ts';
import { isUnfinishedWrite, unlessMissing, writeFileDurably } from '../files.ts';
import { log } from '../log.ts';
import { type Batch, type BatchData, type BatchLabel, inlineBytes, readItems, readLabel } from './batch.ts';
import { roundRobin } from './fair-scheduler.ts';

const FOLDERS = ['queue', 'processing', 'error'] as const;
type Folder = (typeof FOLDERS)[number];

const REASON_SUFFIX = '.reason';
const FILES_AT_ONCE = 8;
/** A pass ends after this long, so that another project's newer file does not wait. Each listed file adds a little. */
const PASS_MS = 250;
const PASS_MS_PER_FILE = 0.05;

/** Batches on the local disk, for when the queue does not answer. A file's name is the batch's id. */
export class Spool {
  readonly #root: string;

  constructor(dataDir: string) {
    this.#root = join(dataDir, 'spool');
  }

  #path(folder: Folder, name = ''): string {
    return join(this.#root, folder, name);
  }

  async #names(folder: Folder): Promise<string[]> {
    const names = (await unlessMissing(readdir(this.#path(folder)))) ?? [];
    return names.filter((name) => !isUnfinishedWrite(name) && !name.endsWith(REASON_SUFFIX));
  }

  /** Another process on the same data directory may have taken the file. */
  #move(name: string, from: Folder, to: Folder): Promise<void> {
    return unlessMissing(rename(this.#path(from, name), this.#path(to, name)));
  }

  /** Makes the folders, and removes files that a crash left half written. No client was told that those were stored. */
  async prepare(): Promise<void> {
    for (const folder of FOLDERS) {
      await mkdir(this.#path(folder), { recursive: true, mode: 0o700 });
    }
    for (const name of await readdir(this.#path('queue'))) {
      const file = isUnfinishedWrite(name) && (await unlessMissing(stat(this.#path('queue', name))));
      if (file && file.mtimeMs < Date.now() - MINUTE) await rm(this.#path('queue', name), { force: true });
    }
  }

  write({ id, data }: Batch): Promise<void> {
    return writeFileDurably(this.#path('queue', id), Buffer.from(JSON.stringify(data)));
  }

  /** Throws unless the disk takes a write. */
  async probe(): Promise<void> {
    await writeFile(join(this.#root, 'probe'), 'ready');
  }

  async waiting(): Promise<BatchLabel[]> {
    const names = [...(await this.#names('queue')), ...(await this.#names('processing'))];
    return names.flatMap((name) => readLabel(name) ?? []);
  }

  /**
   * Every batch file, unreadable ones too. Folders are read in the order that files move, so none is missed in a drain.
   */
  async *files(): AsyncIterable<{ id: string; content: Buffer }> {
    for (const folder of FOLDERS) {
      for (const id of await this.#names(folder)) {
        const content = await unlessMissing(readFile(this.#path(folder, id)));
        if (content) yield { id, content };
      }
    }
  }

  /**
   * Passes files to `deliver`, alternating between projects, until it fails or time is up. Returns how many files it
   * saw.
   */
  async drain(deliver: (batch: Batch) => Promise<unknown>, stopping: AbortSignal): Promise<number> {
    const names = roundRobin([...(await this.#names('processing')), ...(await this.#names('queue'))]);
    // Someone short of disk may have removed the folders.
    if (names.length > 0) await this.prepare();
    const until = performance.now() + PASS_MS + names.length * PASS_MS_PER_FILE;
    for (let start = 0; start < names.length && !stopping.aborted; start += FILES_AT_ONCE) {
      await Promise.all(names.slice(start, start + FILES_AT_ONCE).map((name) => this.#drainFile(name, deliver)));
      if (performance.now() > until) break;
    }
    return names.length;
  }

  async #drainFile(name: string, deliver: (batch: Batch) => Promise<unknown>): Promise<void> {
    await this.#move(name, 'queue', 'processing');
    const path = this.#path('processing', name);
    let data: BatchData;
    try {
      if (!readLabel(name)) throw new Error('Its name is not that of a batch');
      data = JSON.parse(await readFile(path, 'utf8'));
      readItems(data, inlineBytes(data));
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') await this.#setAside(name, error);
      return;
    }
    await deliver({ id: name, data });
    await rm(path, { force: true });
  }

  async #setAside(name: string, error: unknown): Promise<void> {
    // The parser's own message would quote the file.
    const reason = error instanceof SyntaxError ? 'It is not valid JSON' : messageOf(error);
    await writeFile(this.#path('error', name + REASON_SUFFIX), `${reason}\n`);
    await this.#move(name, 'processing', 'error');
    log.error({ file: this.#path('error', name), reason }, 'A spool file cannot be read. See: errata queue failed');
  }

  async failed(): Promise<{ id: string; reason: string; failedAt: Date }[]> {
    const describe = async (id: string): Promise<{ id: string; reason: string; failedAt: Date }> => ({
      id,
      reason: (await unlessMissing(readFile(this.#path('error', id + REASON_SUFFIX), 'utf8')))?.trim() ?? 'unknown',
      failedAt: (await stat(this.#path('error', id))).ctime,
    });
    return Promise.all((await this.#names('error')).map(describe));
  }

  /** Returns how many files were put back. */
  async retryFailed(): Promise<number> {
    const names = await this.#names('error');
    for (const name of names) {
      await rm(this.#path('error', name + REASON_SUFFIX), { force: true });
      await this.#move(name, 'error', 'queue');
    }
    return names.length;
  }
}
