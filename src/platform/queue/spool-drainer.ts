import { readFile, rm, stat } from 'node:fs/promises';
import { codeOf, messageOf } from '../base/errors.ts';
import { SECOND } from '../base/time.ts';
import { unlessMissing, writeFileDurably } from '../files.ts';
import type { Services } from '../services.ts';
import { type Batch, type BatchData, FORMAT_VERSION, inlineBytes, readItems, readLabel } from './batch.ts';
import { roundRobin } from './fair-scheduler.ts';
import { scanSegment } from './segment.ts';
import { copyOut } from './spool.ts';

const FILES_AT_ONCE = 8;
/** A pass ends after this long, so that another project's newer file does not wait. Each listed file adds a little. */
const PASS_MS = 250;
const PASS_MS_PER_FILE = 0.05;
/** What a crash left behind is looked for this often, and less often the longer that takes. */
const CHECK_EVERY_MS = SECOND;
/** A live process ends its segment sooner than this, unless the queue keeps it waiting. */
const ABANDONED_AFTER_MS = 3 * SECOND;

interface DrainOptions {
  /** Whether a job may name ranges of a segment. Its file then stays in `processing/` until a worker has saved it. */
  byRanges: boolean;
  add(batch: Batch): Promise<unknown>;
}

/** Gives the queue a job for each batch in the spool. */
export class SpoolDrainer {
  #checkAt = 0;

  constructor(
    private readonly services: Pick<Services, 'spool' | 'queues'>,
    private readonly options: DrainOptions,
  ) {}

  /** Goes through the files, alternating between projects, until the queue fails or time is up. */
  async drain(stopping?: AbortSignal): Promise<{ done: number; left: number }> {
    const { spool } = this.services;
    const started = performance.now();
    const isCheckDue = started >= this.#checkAt;
    if (isCheckDue) await this.#splitAbandonedSegments();
    const unqueued = isCheckDue ? await this.#withoutJob() : [];
    const checkAt = isCheckDue ? started + Math.max(CHECK_EVERY_MS, (performance.now() - started) * 10) : this.#checkAt;
    // If this pass fails or is cut short, it may leave files without a job in processing/.
    this.#checkAt = 0;

    const names = roundRobin([...unqueued, ...(await spool.batches('queue'))]);
    // Someone short of disk may have removed the folders.
    if (isCheckDue && names.length > 0) await spool.prepare();
    const until = performance.now() + PASS_MS + names.length * PASS_MS_PER_FILE;
    let done = 0;
    while (done < names.length && !stopping?.aborted && performance.now() < until) {
      const some = names.slice(done, done + FILES_AT_ONCE);
      await Promise.all(some.map((name) => this.#drainFile(name)));
      done += some.length;
    }
    if (done === names.length || unqueued.length === 0) this.#checkAt = checkAt;
    return { done, left: names.length - done };
  }

  /** Taking the segment of a live process is safe too, because that answers no write once the name has changed. */
  async #splitAbandonedSegments(): Promise<void> {
    const { spool } = this.services;
    for (const name of await spool.segments('queue')) {
      const file = !spool.ownSegments.has(name) && (await unlessMissing(stat(spool.path('queue', name))));
      if (!file || Math.abs(Date.now() - file.mtimeMs) < ABANDONED_AFTER_MS) continue;
      await spool.prepare();
      await spool.move(name, 'queue', 'processing');
    }
    for (const name of await spool.segments('processing')) {
      const bytes = await unlessMissing(readFile(spool.path('processing', name)));
      if (!bytes) continue;
      const { batches, isDamaged } = scanSegment(bytes);
      if (isDamaged) {
        await writeFileDurably(spool.path('error', name), bytes);
        await spool.noteFailure(name, 'The segment is damaged. What could be read of it is queued');
      }
      await spool.split(spool.path('processing', name), batches);
    }
  }

  /** The files in `processing/` whose job was never added or was lost. Those whose job has failed are set aside. */
  async #withoutJob(): Promise<string[]> {
    const { spool, queues } = this.services;
    const held = await spool.batches('processing');
    if (!held.some((name) => readLabel(name)?.inSegment)) return held;
    // Adding a job twice is harmless, so a queue that does not answer counts as empty.
    const queued = new Set((await queues.backlog().catch(() => [])).map(({ uuid }) => uuid));
    const hasNoJob = (name: string): boolean => !queued.has(readLabel(name)?.uuid ?? '');
    const names = new Set((await spool.batches('processing')).filter(hasNoJob));
    for (const { id, reason } of names.size > 0 ? await queues.failed().catch(() => []) : []) {
      if (!names.delete(id)) continue;
      await this.#setAside(id, reason);
      await queues.remove(id);
    }
    return [...names];
  }

  async #read(name: string, byRanges: boolean): Promise<Batch> {
    const { spool } = this.services;
    const [label, path] = [readLabel(name), spool.path('processing', name)];
    if (!label) throw new Error('Its name is not that of a batch');
    if (label.inSegment) {
      const batch = await spool.locate('processing', label);
      const { bytes: size, events, ranges } = batch;
      return byRanges ? { id: name, data: { v: FORMAT_VERSION, size, events, ranges } } : copyOut(path, batch);
    }
    const data: BatchData = JSON.parse(await readFile(path, 'utf8'));
    readItems(data, inlineBytes(data));
    return { id: name, data };
  }

  async #drainFile(name: string): Promise<void> {
    const { spool } = this.services;
    await spool.move(name, 'queue', 'processing');
    let batch: Batch;
    try {
      batch = await this.#read(name, this.options.byRanges);
    } catch (error) {
      // The parser's own message would quote the file.
      const reason = error instanceof SyntaxError ? 'It is not valid JSON' : messageOf(error);
      if (codeOf(error) !== 'ENOENT') await this.#setAside(name, reason);
      return;
    }
    await this.options.add(batch);
    if (!batch.data.ranges) await rm(spool.path('processing', name), { force: true });
  }

  /** A batch is copied out of its segment if it can be, so that it does not keep other projects' events on disk. */
  async #setAside(name: string, reason: string): Promise<void> {
    const { spool } = this.services;
    const copy = readLabel(name)?.inSegment ? await this.#read(name, false).catch(() => undefined) : undefined;
    await spool.noteFailure(copy?.id ?? name, reason);
    if (!copy) return spool.move(name, 'processing', 'error');
    await spool.write(copy, 'error');
    await rm(spool.path('processing', name), { force: true });
  }
}
