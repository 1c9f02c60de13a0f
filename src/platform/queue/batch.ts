import { randomUUID } from 'node:crypto';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { now } from '../base/clock.ts';
import { splitBytes } from '../base/collections.ts';

export const FORMAT_VERSION = 2;
const NEWLINE = Buffer.from('\n');

/** An event as `packEvent` writes it. */
export interface QueuedEvent {
  id: string;
  /** Epoch milliseconds, as everywhere in a batch. */
  receivedAt: number;
  /** A batch holds it once for all events that have the same Buffer, and they share one again when it is read. */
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

export type Range = [start: number, length: number];

/** A job's data, and the content of a spool file that is no segment. It has one of `batch`, `blob` and `ranges`. */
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
  /** Where the batch's records are in the spool's segment that has the job's id as its name. */
  ranges?: Range[];
}

export interface Batch {
  id: string;
  data: BatchData;
}

/** What a batch's id says, so that the backlog can be measured from ids and file names alone. */
export interface BatchLabel {
  projectId: number;
  bytes: number;
  createdAt: number;
  /** It stays the same wherever the batch goes, and the save records it. */
  uuid: string;
  /** Whether the batch lies in a segment, where it is not compressed. */
  inSegment: boolean;
}

export type BatchOrigin = Pick<BatchLabel, 'projectId' | 'createdAt' | 'uuid'>;

export function newOrigin(projectId: number): BatchOrigin {
  return { projectId, createdAt: now(), uuid: randomUUID().replaceAll('-', '') };
}

export const batchId = ({ projectId, bytes, createdAt, uuid, inSegment }: BatchLabel): string =>
  `p${projectId}-${bytes}-${createdAt}-${uuid}${inSegment ? '-segment' : ''}`;

export function readLabel(id: string): BatchLabel | undefined {
  const [, project, bytes, time, uuid, suffix] = /^p(\d+)-(\d+)-(\d+)-([0-9a-f]{32})(-segment)?$/.exec(id) ?? [];
  if (!uuid) return undefined;
  return { projectId: Number(project), bytes: Number(bytes), createdAt: Number(time), uuid, inSegment: !!suffix };
}

interface Header {
  /** `template` counts the batch's templates from 0. In format 1 it is missing, and each event has its own. */
  events: [id: string, receivedAt: number, template?: number][];
  [section: string]: object[];
}

/** The templates that a batch has so far. They are held weakly, so that those that never repeat are freed young. */
export interface WrittenTemplates {
  count: number;
  numbers: WeakMap<Buffer, number>;
}

export const newWrittenTemplates = (): WrittenTemplates => ({ count: 0, numbers: new WeakMap() });

/**
 * A batch's text is one or more parts. A part is lines: a JSON header with the sections, then for each event its
 * template, if that is new to the batch, and its fills. `templates` has those of the earlier parts, and is added to.
 */
export function encodePart(items: Items, templates = newWrittenTemplates()): Buffer[] {
  const lines: Buffer[] = [];
  const events = items.events.map(({ id, receivedAt, template, fills }) => {
    const number = templates.numbers.get(template) ?? templates.count;
    if (number === templates.count) {
      templates.numbers.set(template, templates.count++);
      lines.push(template, NEWLINE);
    }
    lines.push(fills, NEWLINE);
    return [id, receivedAt, number];
  });
  return [Buffer.from(`${JSON.stringify({ ...items, events })}\n`), ...lines];
}

export function decodeItems(version: number, readText: () => Buffer): Items {
  if (version !== 1 && version !== FORMAT_VERSION)
    throw new Error(`The batch has format ${version}, which this version cannot read. Upgrade Errata.`);
  const lines = splitBytes(readText(), '\n');
  // From format 2 on, the last line ends in a newline too.
  if (lines.at(-1)?.length === 0) lines.pop();
  let position = 0;
  const nextLine = (): Buffer => {
    const line = lines[position++];
    if (!line) throw new Error('The batch is cut short');
    return line;
  };
  const templates: Buffer[] = [];
  const parts: Items[] = [];
  do {
    const header: Header = JSON.parse(nextLine().toString());
    const events = header.events.map(([id, receivedAt, number = templates.length]) => {
      templates[number] ??= nextLine();
      return { id, receivedAt, template: templates[number], fills: nextLine() };
    });
    parts.push({ ...header, events });
  } while (position < lines.length);
  return joinItems(parts);
}

/** Makes a batch that carries its own text, compressed with Brotli. */
export function compressBatch(origin: BatchOrigin, text: Buffer, events: number): Batch {
  const params = { [constants.BROTLI_PARAM_QUALITY]: 1, [constants.BROTLI_PARAM_SIZE_HINT]: text.length };
  const batch = brotliCompressSync(text, { params }).toString('base64');
  return {
    id: batchId({ ...origin, bytes: batch.length, inSegment: false }),
    data: { v: FORMAT_VERSION, size: text.length, events, batch },
  };
}

export function createBatch(projectId: number, items: Items): Batch {
  return compressBatch(newOrigin(projectId), Buffer.concat(encodePart(items)), items.events.length);
}

export function readItems({ v, size }: BatchData, compressed: Buffer): Items {
  const chunkSize = Math.max(size + 1, constants.Z_MIN_CHUNK);
  return decodeItems(v, () => brotliDecompressSync(compressed, { chunkSize }));
}

export const inlineBytes = (data: BatchData): Buffer => Buffer.from(data.batch ?? '', 'base64');
