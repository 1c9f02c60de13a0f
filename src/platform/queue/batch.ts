import { randomUUID } from 'node:crypto';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { now } from '../base/clock.ts';
import { splitBytes } from '../base/collections.ts';

const FORMAT_VERSION = 1;
const NEWLINE = Buffer.from('\n');

/** An event as `packEvent` writes it. */
export interface QueuedEvent {
  id: string;
  /** Epoch milliseconds, as everywhere in a batch. */
  receivedAt: number;
  template: Buffer;
  fills: Buffer;
}

/** Scrubbed items of one project, in a section for each item kind. All but events are plain JSON. */
export interface Items {
  events: QueuedEvent[];
  [section: string]: object[];
}

export function joinItems(parts: readonly Partial<Items>[]): Items {
  const joined: Items = { events: [] };
  for (const part of parts) {
    for (const section in part) {
      joined[section] ??= [];
      for (const item of part[section] ?? []) joined[section].push(item);
    }
  }
  return joined;
}

/** Roughly how many bytes the items take in a batch. */
export function weigh(items: Partial<Items>): number {
  let bytes = 1;
  for (const event of items.events ?? []) bytes += event.template.length + event.fills.length;
  for (const section in items) {
    if (section !== 'events' && items[section]?.length) bytes += JSON.stringify(items[section]).length;
  }
  return bytes;
}

/** An item whose content is in the blob store names it in `blobKey`. */
export const blobKeysIn = (items: Items): string[] =>
  Object.values(items).flatMap((section) => section.flatMap((item: { blobKey?: string }) => item.blobKey ?? []));

/** A job's data, and the content of a spool file. It has either `batch` or `blob`. */
export interface BatchData {
  v: number;
  /** The batch's size before compression. */
  size: number;
  /** How many events it holds. Older batches do not say. */
  events?: number;
  /** Base64 of the compressed batch. */
  batch?: string;
  /** The key of the compressed batch in the blob store. */
  blob?: string;
}

export interface Batch {
  /** `p<project>-<bytes>-<epoch ms>-<hex>`: the backlog can be measured from ids and file names alone. */
  id: string;
  data: BatchData;
}

export interface BatchLabel {
  projectId: number;
  bytes: number;
  createdAt: number;
  uuid: string;
}

export function readLabel(id: string): BatchLabel | undefined {
  const [, projectId, bytes, createdAt, uuid] = /^p(\d+)-(\d+)-(\d+)-([0-9a-f]{32})$/.exec(id) ?? [];
  return uuid ? { projectId: Number(projectId), bytes: Number(bytes), createdAt: Number(createdAt), uuid } : undefined;
}

interface Header {
  events: [id: string, receivedAt: number][];
  [section: string]: object[];
}

/** The batch is Brotli over lines of text: a JSON header with the sections, then each event's template and fills. */
export function createBatch(projectId: number, items: Items): Batch {
  const header: Header = { ...items, events: items.events.map((event) => [event.id, event.receivedAt]) };
  const parts: Buffer[] = [Buffer.from(JSON.stringify(header))];
  for (const event of items.events) parts.push(NEWLINE, event.template, NEWLINE, event.fills);
  const text = Buffer.concat(parts);
  const params = { [constants.BROTLI_PARAM_QUALITY]: 1, [constants.BROTLI_PARAM_SIZE_HINT]: text.length };
  const batch = brotliCompressSync(text, { params }).toString('base64');
  return {
    id: `p${projectId}-${batch.length}-${now()}-${randomUUID().replaceAll('-', '')}`,
    data: { v: FORMAT_VERSION, size: text.length, events: items.events.length, batch },
  };
}

export function readItems({ v, size }: BatchData, compressed: Buffer): Items {
  if (v !== FORMAT_VERSION)
    throw new Error(`The batch has format ${v}, which this version cannot read. Upgrade Errata.`);
  const text = brotliDecompressSync(compressed, { chunkSize: Math.max(size + 1, constants.Z_MIN_CHUNK) });
  const lines = splitBytes(text, '\n').values();
  const nextLine = (): Buffer => {
    const { value } = lines.next();
    if (!value) throw new Error('The batch is cut short');
    return value;
  };
  const header: Header = JSON.parse(nextLine().toString());
  const events = header.events.map(([id, receivedAt]) => ({ id, receivedAt, template: nextLine(), fills: nextLine() }));
  return { ...header, events };
}

export const inlineBytes = (data: BatchData): Buffer => Buffer.from(data.batch ?? '', 'base64');
