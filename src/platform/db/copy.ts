import { pipeline } from 'node:stream/promises';
import { from as copyFrom } from 'pg-copy-streams';
import { type Borrow, withSpareBuffers } from '../base/spare-buffers.ts';
import { DAY } from '../base/time.ts';
import type { Transaction } from './database.ts';

/** `time` and `date` are epoch milliseconds, `uuid` is 32 hex digits, and `json` and `jsonb` are JSON text. */
interface ValueOf {
  bigint: number;
  integer: number;
  boolean: boolean;
  time: number;
  date: number;
  uuid: string;
  text: string | Buffer;
  json: string;
  jsonb: string;
}

const ELEMENT_OIDS = { integer: 23, text: 25, time: 1184, uuid: 2950 };

type Value = ValueOf[keyof ValueOf] | null | undefined;
type Field<Row> =
  | { [Type in keyof ValueOf]: [Type, (row: Row) => ValueOf[Type] | null | undefined] }[keyof ValueOf]
  | {
      [Type in keyof typeof ELEMENT_OIDS]: [Type, (row: Row) => (ValueOf[Type] | undefined)[] | undefined];
    }[keyof typeof ELEMENT_OIDS];

/** Column name to its type and the way to read it from a row. An array goes into a column of arrays of that type. */
export type Columns<Row> = Record<string, Field<Row>>;

const HEADER = Buffer.from('PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0', 'latin1');
const POSTGRES_EPOCH_MS = Date.UTC(2000, 0, 1);
const JSONB_VERSION = 1;
const CHUNK_BYTES = 256 * 1024;

function writeInt64(buffer: Buffer, at: number, value: number): number {
  buffer.writeInt32BE(Math.floor(value / 2 ** 32), at);
  buffer.writeUInt32BE(value >>> 0, at + 4);
  return 8;
}

/** Writes one value in Postgres's binary format and returns its length. */
function writeValue(buffer: Buffer, at: number, type: keyof ValueOf, value: ValueOf[keyof ValueOf]): number {
  if (typeof value === 'object') return value.copy(buffer, at);
  if (typeof value === 'boolean') return buffer.writeUInt8(Number(value), at) - at;
  if (typeof value === 'number') {
    if (type === 'integer') return buffer.writeInt32BE(value, at) - at;
    if (type === 'date') return buffer.writeInt32BE((value - POSTGRES_EPOCH_MS) / DAY, at) - at;
    return writeInt64(buffer, at, type === 'time' ? (value - POSTGRES_EPOCH_MS) * 1000 : value);
  }
  if (type === 'uuid') return buffer.write(value, at, 'hex');
  if (type !== 'jsonb') return buffer.write(value, at);
  buffer[at] = JSONB_VERSION;
  return 1 + buffer.write(value, at + 1);
}

/** Writes a value or an array after its length, and returns where it ends. */
function writeField(buffer: Buffer, at: number, type: keyof ValueOf, value: Value | Value[]): number {
  if (value === undefined || value === null) return buffer.writeInt32BE(-1, at);
  let end = at + 4;
  if (Array.isArray(value)) {
    // Dimensions, flags, the type of the elements, their number and the first one's index.
    for (const word of [1, 0, ELEMENT_OIDS[type as keyof typeof ELEMENT_OIDS], value.length, 1])
      end = buffer.writeInt32BE(word, end);
    for (const element of value) end = writeField(buffer, end, type, element);
  } else end += writeValue(buffer, end, type, value);
  buffer.writeInt32BE(end - at - 4, at);
  return end;
}

/** A UTF-16 unit takes at most three bytes. The slack covers any fixed-width value and the next row's count. */
function roomFor(value: Value | Value[]): number {
  if (Array.isArray(value)) return value.reduce<number>((room, element) => room + roomFor(element), 32);
  return (typeof value === 'string' ? value.length * 3 : Buffer.isBuffer(value) ? value.length : 0) + 32;
}

function* encode<Row>(columns: Columns<Row>, rows: readonly Row[], borrow: Borrow): Generator<Buffer> {
  const fields = Object.values(columns);
  let buffer = borrow(CHUNK_BYTES / 4);
  let end = HEADER.copy(buffer);
  for (const row of rows) {
    end = buffer.writeInt16BE(fields.length, end);
    for (const [type, read] of fields) {
      const value = read(row);
      const room = roomFor(value);
      if (end + room > buffer.length) {
        yield buffer.subarray(0, end);
        buffer = borrow(Math.max(room, CHUNK_BYTES));
        end = 0;
      }
      end = writeField(buffer, end, type, value);
    }
  }
  yield buffer.subarray(0, buffer.writeInt16BE(-1, end));
}

/** Inserts rows with binary COPY, which neither side has to escape or parse. */
export async function copyRows<Row>(
  tx: Transaction,
  table: string,
  rows: readonly Row[],
  columns: Columns<Row>,
): Promise<void> {
  if (rows.length === 0) return;
  const statement = `COPY ${table} (${Object.keys(columns).join(', ')}) FROM STDIN (FORMAT binary)`;
  await withSpareBuffers((borrow) => pipeline(encode(columns, rows, borrow), tx.client.query(copyFrom(statement))));
}
