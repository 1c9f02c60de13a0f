import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { codeOf, UserError } from '../../platform/base/errors.ts';
import { openBlobStore } from '../../platform/blobs/open.ts';

export interface LogFile {
  name: string;
  open(): Promise<Readable>;
}

const GZIP_FIRST_BYTE = 0x1f;
/** The groups are the URL up to the bucket, the bucket, the prefix of the keys, and the store's options. */
const S3_SOURCE = /^(s3:\/\/(?:[^:@/]+:.+@)?([^/?]*))\/?([^?]*)(.*)$/i;

const localFile = (name: string): LogFile => ({ name, open: async () => createReadStream(name) });

/** Hidden files, such as .DS_Store, are not logs. */
async function* filesUnder(directory: string): AsyncGenerator<LogFile> {
  for (const entry of (await readdir(directory, { withFileTypes: true })).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (entry.name.startsWith('.')) continue;
    if (entry.isDirectory()) yield* filesUnder(join(directory, entry.name));
    else yield localFile(join(directory, entry.name));
  }
}

/** The prefix may end within a name, as in `logs/E2ABC.2027-03`. */
async function* objectsUnder(source: string): AsyncGenerator<LogFile> {
  const [, bucketUrl, bucket, prefix = '', options] = S3_SOURCE.exec(source) ?? [];
  const store = openBlobStore(`${bucketUrl}${options}`, '');
  for await (const { key } of store.list(prefix)) {
    const open = async (): Promise<Readable> => {
      const stream = await store.stream(key);
      if (!stream) throw new UserError('it was deleted after it was listed');
      return stream;
    };
    yield { name: `s3://${bucket}/${key}`, open };
  }
}

/** The files of a source: a file, a directory or an `s3://` URL. */
export async function* logFiles(source: string): AsyncGenerator<LogFile> {
  if (/^s3:\/\//i.test(source)) return yield* objectsUnder(source);
  const found = await stat(source).catch((error: unknown) => {
    throw codeOf(error) === 'ENOENT' ? new UserError(`There is no file or directory "${source}"`) : error;
  });
  if (found.isDirectory()) yield* filesUnder(source);
  else yield localFile(source);
}

/** The content decides whether it is gzipped: browsers unpack a download and keep its name. */
export async function* textOf(file: LogFile): AsyncGenerator<string> {
  const chunks: AsyncIterableIterator<Buffer> = (await file.open())[Symbol.asyncIterator]();
  const first = await chunks.next();
  if (first.done) return;
  const whole = async function* (): AsyncGenerator<Buffer> {
    yield first.value;
    yield* chunks;
  };
  // An error of either stream is thrown by reading the last.
  const bytes =
    first.value[0] === GZIP_FIRST_BYTE
      ? pipeline(Readable.from(whole()), createGunzip({ chunkSize: 65_536 }), () => {})
      : whole();
  const decoder = new TextDecoder();
  for await (const chunk of bytes) yield decoder.decode(chunk, { stream: true });
}
