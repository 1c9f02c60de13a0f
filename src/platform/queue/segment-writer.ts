import { randomUUID } from 'node:crypto';
import { constants, existsSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { Coalescer } from '../base/coalescer.ts';
import { getOrAdd, groupBy } from '../base/collections.ts';
import { messageOf } from '../base/errors.ts';
import { createMutex } from '../base/mutex.ts';
import { type Borrow, withSpareBuffers } from '../base/spare-buffers.ts';
import { syncPath } from '../files.ts';
import { warnSparingly } from '../log.ts';
import {
  type BatchLabel,
  type BatchOrigin,
  encodePart,
  type Items,
  joinItems,
  newOrigin,
  newWrittenTemplates,
  type WrittenTemplates,
  weigh,
} from './batch.ts';
import { addRecord, emptyBatch, encodeRecord, type SegmentBatch } from './segment.ts';
import { SEGMENT_PREFIX, type Spool } from './spool.ts';

/** A write costs as much as several events, so it waits up to this long for requests that have already arrived. */
export const GATHER_MS = 10;
export const FULL_BATCH_BYTES = 4 * 1024 * 1024;
/** This many requests are worth a write of their own. */
export const GROUP_REQUESTS = 32;
const FULL_SEGMENT_BYTES = 32 * 1024 * 1024;
const FLAGS = constants.O_WRONLY | constants.O_CREAT | constants.O_EXCL | constants.O_DSYNC;

interface Entry {
  projectId: number;
  items: Partial<Items>;
  /** For items that the queue may have taken after all. They stay a batch of their own, so that they are saved once. */
  origin?: BatchOrigin;
}

interface OpenSegment {
  name: string;
  path: string;
  file: FileHandle;
  size: number;
  /** By project, or by the uuid of an entry's origin. */
  batches: Map<number | string, { batch: SegmentBatch; templates: WrittenTemplates }>;
}

const batchesOf = ({ batches }: OpenSegment): SegmentBatch[] =>
  [...batches.values()].map(({ batch }) => batch).filter(({ bytes }) => bytes > 0);

/** Appends to this process's segment, with one synced write for all requests that wait. A project has one batch there. */
export class SegmentWriter {
  readonly #exclusively = createMutex();
  readonly #coalescer = new Coalescer<Entry>({
    flush: (entries) => this.#exclusively(() => withSpareBuffers((borrow) => this.#write(entries, borrow))),
    weigh: ({ items }) => Math.max(weigh(items), Math.ceil(FULL_BATCH_BYTES / GROUP_REQUESTS)),
    fullWeight: FULL_BATCH_BYTES,
    quietMs: () => 0,
    longestWaitMs: GATHER_MS,
  });
  #segment: OpenSegment | undefined;

  /** `onRecord` gets the label of each written record's batch, with the bytes of that record alone. */
  constructor(
    private readonly spool: Spool,
    private readonly onRecord: (label: BatchLabel, events: number) => void,
  ) {}

  /** Resolves once the items are on disk. */
  append(entry: Entry): Promise<void> {
    return this.#coalescer.add(entry);
  }

  /** Ends the segment, so that its batches can be queued. The next write starts a new one. */
  async seal(): Promise<void> {
    await this.#finish(await this.#exclusively(async () => this.#take()));
  }

  #take(): OpenSegment | undefined {
    const segment = this.#segment;
    this.#segment = undefined;
    return segment;
  }

  /** If this fails, the spool later finds the segment abandoned, so nothing is lost. */
  async #finish(segment: OpenSegment | undefined): Promise<void> {
    if (!segment) return;
    try {
      await segment.file.close();
      await this.spool.split(segment.path, batchesOf(segment));
    } catch (error) {
      warnSparingly('A segment of the spool could not be closed', { cause: messageOf(error) });
    } finally {
      this.spool.ownSegments.delete(segment.name);
    }
  }

  async #open(): Promise<OpenSegment> {
    const name = SEGMENT_PREFIX + randomUUID();
    const path = this.spool.path('queue', name);
    // Someone short of disk may have removed the folders.
    if (!existsSync(this.spool.path('queue'))) await this.spool.prepare();
    const segment = { name, path, file: await open(path, FLAGS, 0o600), size: 0, batches: new Map() };
    this.spool.ownSegments.set(name, () => batchesOf(segment));
    return segment;
  }

  async #write(entries: Entry[], borrow: Borrow): Promise<void> {
    if (this.#segment && !existsSync(this.#segment.path)) await this.#finish(this.#take());
    this.#segment ??= await this.#open();
    const segment = this.#segment;
    const records = [...groupBy(entries, ({ projectId, origin }) => origin?.uuid ?? projectId)].map(([key, group]) => {
      const { projectId, origin } = group[0] as Entry;
      const start = () => ({ batch: emptyBatch(origin ?? newOrigin(projectId)), templates: newWrittenTemplates() });
      const { batch, templates } = getOrAdd(segment.batches, key, start);
      const items = joinItems(group.map((entry) => entry.items));
      const events = items.events.length;
      return { batch, events, bytes: encodeRecord(batch, encodePart(items, templates), events, borrow) };
    });
    await this.#store(
      segment,
      records.map(({ bytes }) => bytes),
    );
    // Another process renames a segment before it reads it. If the name is still there, it will see these records.
    if (!existsSync(segment.path)) return this.#write(entries, borrow);

    for (const { batch, events, bytes } of records) {
      addRecord(batch, [segment.size, bytes.length], events);
      segment.size += bytes.length;
      this.onRecord({ ...batch, bytes: bytes.length }, events);
    }
    if (segment.size >= FULL_SEGMENT_BYTES || records.some(({ batch }) => batch.bytes >= FULL_BATCH_BYTES))
      await this.#finish(this.#take());
  }

  /** After a failure the segment is cut back and ended, so that it holds only what was answered. */
  async #store({ file, size }: OpenSegment, records: Buffer[]): Promise<void> {
    try {
      const { bytesWritten } = await file.writev(records, size);
      if (bytesWritten < records.reduce((sum, { length }) => sum + length, 0)) throw new Error('The disk is full');
      if (size === 0) await syncPath(this.spool.path('queue'));
    } catch (error) {
      await file.truncate(size).catch(() => {});
      await this.#finish(this.#take());
      throw error;
    }
  }
}
