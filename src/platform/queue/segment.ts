// A segment is a file of records, each with one part of one batch. A record says which batch it belongs to, so the
// same batches are found again after a crash, and the save can pass over those that it has seen.
import { readSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { getOrAdd } from '../base/collections.ts';
import { messageOf } from '../base/errors.ts';
import type { Borrow } from '../base/spare-buffers.ts';
import type { BatchLabel, BatchOrigin, Range } from './batch.ts';

/** A busy server ends its segment this often. */
export const SEGMENT_MS = 100;

/** UTF-8 has no byte 0xff, so the text of an event cannot pass for the start of a record. */
const MAGIC = Buffer.from('\xffES2', 'latin1');
/** Where each field of a record starts. The checksum covers all that follows it. */
const AT = { checksum: 4, length: 8, offset: 12, events: 16, projectId: 20, createdAt: 26, uuid: 32, text: 48 };

export interface SegmentBatch extends BatchLabel {
  events: number;
  ranges: Range[];
}

export function emptyBatch({ projectId, createdAt, uuid }: BatchOrigin): SegmentBatch {
  return { projectId, createdAt, uuid, inSegment: true, bytes: 0, events: 0, ranges: [] };
}

export function addRecord(batch: SegmentBatch, [start, length]: Range, events: number): void {
  const last = batch.ranges.at(-1);
  if (last && last[0] + last[1] === start) last[1] += length;
  else batch.ranges.push([start, length]);
  batch.bytes += length;
  batch.events += events;
}

/** The next record of `batch`. */
export function encodeRecord(batch: SegmentBatch, part: Buffer[], events: number, borrow: Borrow): Buffer {
  const buffer = borrow(part.reduce((size, { length }) => size + length, AT.text));
  const end = part.reduce((at, line) => at + line.copy(buffer, at), AT.text);
  const record = buffer.subarray(0, end);
  MAGIC.copy(record);
  record.writeUInt32BE(record.length, AT.length);
  record.writeUInt32BE(batch.bytes, AT.offset);
  record.writeUInt32BE(events, AT.events);
  record.writeUIntBE(batch.projectId, AT.projectId, 6);
  record.writeUIntBE(batch.createdAt, AT.createdAt, 6);
  record.write(batch.uuid, AT.uuid, 'hex');
  record.writeUInt32BE(crc32(record.subarray(AT.length)), AT.checksum);
  return record;
}

function* wholeRecords(bytes: Buffer): Iterable<{ start: number; record: Buffer }> {
  for (let start = bytes.indexOf(MAGIC); start >= 0 && start + AT.text <= bytes.length; ) {
    const record = bytes.subarray(start, start + bytes.readUInt32BE(start + AT.length));
    const isWhole = record.length >= AT.text && crc32(record.subarray(AT.length)) === record.readUInt32BE(AT.checksum);
    if (isWhole) yield { start, record };
    start = bytes.indexOf(MAGIC, start + (isWhole ? record.length : 1));
  }
}

/** A torn tail is no damage, because its write was never answered. A bad record before a whole one is. */
export function scanSegment(bytes: Buffer): { batches: SegmentBatch[]; isDamaged: boolean } {
  const batches = new Map<string, SegmentBatch>();
  let [end, isDamaged] = [0, false];
  for (const { start, record } of wholeRecords(bytes)) {
    isDamaged ||= start !== end;
    end = start + record.length;
    const uuid = record.toString('hex', AT.uuid, AT.text);
    const [projectId, createdAt] = [record.readUIntBE(AT.projectId, 6), record.readUIntBE(AT.createdAt, 6)];
    const batch = getOrAdd(batches, uuid, () => emptyBatch({ projectId, createdAt, uuid }));
    // A batch ends at its first bad record, because later ones may refer to a template in that.
    if (record.readUInt32BE(AT.offset) === batch.bytes)
      addRecord(batch, [start, record.length], record.readUInt32BE(AT.events));
  }
  return { batches: [...batches.values()].filter(({ bytes }) => bytes > 0), isDamaged };
}

/** Reads a batch's text. It blocks, because a batch can have hundreds of small ranges, nearly always in the page cache. */
export function readRanges(fd: number, ranges: Range[], borrow: Borrow = Buffer.allocUnsafe): Buffer {
  const size = ranges.reduce((sum, [, length]) => sum + length, 0);
  const bytes = borrow(size);
  let filled = 0;
  try {
    for (const [start, length] of ranges) filled += readSync(fd, bytes, filled, length, start);
  } catch (error) {
    // With its code, the error would be taken for an outage of the database.
    throw new Error(`Its segment cannot be read: ${messageOf(error)}`);
  }
  const records = Array.from(wholeRecords(bytes.subarray(0, filled)), ({ record }) => record);
  if (records.reduce((sum, { length }) => sum + length, 0) !== size) throw new Error('Its segment is damaged');
  // The texts move together in place, because each large Buffer brings the next full garbage collection nearer.
  const end = records.reduce((at, record) => at + record.copy(bytes, at, AT.text), 0);
  return bytes.subarray(0, end);
}
