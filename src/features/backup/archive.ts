// A backup is a plain tar file: the manifest, then the entries, then a SHA-256 over the names and contents of all.
import { createHash, type Hash } from 'node:crypto';
import { type FileHandle, open } from 'node:fs/promises';
import { Header } from 'tar';
import { UserError } from '../../platform/base/errors.ts';

/** Format 1 has the whole database in pg_dump's custom format. Format 2 has Errata's rows as gzipped SQL. */
export const FORMAT = 2;
const MANIFEST = 'errata-backup.json';
const CHECKSUM = 'checksum';
const BLOCK = 512;
/** This is far above any blob, batch or piece of the dump. */
const LARGEST_ENTRY = 2 ** 30;

export interface Manifest {
  format: number;
  version: string;
  createdAt: string;
  postgresMajor: number;
  migrations: string[];
}

export interface Entry {
  folder: 'batches' | 'database' | 'blobs';
  name: string;
  content: Buffer;
}

/** The paths that a backup may hold. None can lead out of its folder. */
const ENTRY_PATH = /^(batches\/\w[\w-]*|database\/\d+|blobs\/(attachments|bundles)(\/\w[\w.-]*)+)$/;

const padding = (size: number): number => (BLOCK - (size % BLOCK)) % BLOCK;

function addTo(digest: Hash, path: string, content: Buffer): void {
  digest.update(`${path}\0${content.length}\0`).update(content);
}

export async function* pack(manifest: Manifest, entries: AsyncIterable<Entry>): AsyncIterable<Buffer> {
  const digest = createHash('sha256');
  const file = (path: string, content: Buffer): Buffer[] => {
    addTo(digest, path, content);
    const block = Buffer.alloc(BLOCK);
    const header = new Header({ path, size: content.length, type: 'File', mode: 0o600, mtime: new Date() });
    if (header.encode(block)) throw new Error(`${path} does not fit a tar header`);
    return [block, content, Buffer.alloc(padding(content.length))];
  };
  yield* file(MANIFEST, Buffer.from(JSON.stringify(manifest)));
  for await (const { folder, name, content } of entries) yield* file(`${folder}/${name}`, content);
  yield* file(CHECKSUM, Buffer.from(digest.copy().digest('hex')));
  yield Buffer.alloc(2 * BLOCK);
}

async function readAt(handle: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await handle.read(Buffer.alloc(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}

async function headerAt(handle: FileHandle, position: number): Promise<{ path: string; size: number } | undefined> {
  const block = await readAt(handle, position, BLOCK);
  try {
    const { cksumValid, type, path, size = 0 } = new Header(block);
    return cksumValid && type === 'File' && path && size >= 0 && size <= LARGEST_ENTRY ? { path, size } : undefined;
  } catch {
    return undefined;
  }
}

export async function isBackup(file: string): Promise<boolean> {
  const handle = await open(file);
  return (await headerAt(handle, 0).finally(() => handle.close()))?.path === MANIFEST;
}

export const damaged = (file: string, how: string): UserError => new UserError(`${file} is damaged: ${how}`);

async function* files(file: string): AsyncGenerator<{ path: string; content: Buffer }> {
  const handle = await open(file);
  try {
    for (let position = 0; ; ) {
      const header = await headerAt(handle, position);
      if (!header) throw damaged(file, `it is cut short or unreadable at byte ${position}`);
      const content = await readAt(handle, position + BLOCK, header.size);
      if (content.length < header.size) throw damaged(file, 'it is cut short');
      yield { path: header.path, content };
      position += BLOCK + header.size + padding(header.size);
    }
  } finally {
    await handle.close();
  }
}

/** Throws at the end if the checksum does not match, so read it through once before acting on any entry. */
export async function* unpack(file: string, signal?: AbortSignal): AsyncIterable<Entry> {
  const digest = createHash('sha256');
  for await (const { path, content } of files(file)) {
    signal?.throwIfAborted();
    if (path === CHECKSUM) {
      if (content.toString() === digest.digest('hex')) return;
      throw damaged(file, 'its checksum does not match');
    }
    addTo(digest, path, content);
    if (path === MANIFEST) continue;
    if (!ENTRY_PATH.test(path)) throw damaged(file, `it has the entry "${path}", which no backup has`);
    const [folder, ...name] = path.split('/');
    yield { folder: folder as Entry['folder'], name: name.join('/'), content };
  }
}

export async function readManifest(file: string): Promise<Manifest> {
  if (!(await isBackup(file))) {
    throw new UserError(`${file} is not a backup made by "errata backup". If you compressed it, decompress it first`);
  }
  const entries = files(file);
  const { value } = await entries.next().finally(() => entries.return(undefined));
  try {
    return { ...JSON.parse(value.content.toString()) };
  } catch {
    throw damaged(file, 'its manifest is not JSON');
  }
}
