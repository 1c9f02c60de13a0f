import { randomUUID, subtle } from 'node:crypto';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { UserError } from '../../base/errors.ts';
import { trashBlob } from '../../db/blobs.ts';
import { addBundle, type BundleIdentity, type FilePlace, type NewBundleFile } from '../../db/bundles.ts';
import { hasDiskRoom } from '../../disk/space.ts';
import { storable } from '../../protocol/json.ts';
import { unavailable } from '../../protocol/refusal.ts';
import type { Storage } from '../../services.ts';
import type { Config } from '../../settings/environment.ts';
import { parseDebugId } from '../../worker/source-maps/scripts.ts';
import { conventionalMapNames, resolveUrl, uploadNames, withoutQuery } from '../../worker/source-maps/urls.ts';
import { UPLOAD_LIMITS } from './limits.ts';

/** An uploaded file. The names of its headers are in lower case. */
export interface Artifact {
  url: string;
  isMap: boolean;
  headers: Record<string, string>;
  content: Buffer;
}

type Described = Omit<NewBundleFile, keyof FilePlace>;

const PACK_BYTES = 2 * 1024 * 1024;
const MAX_HEADER_LENGTH = 1000;
const INLINE_MAP = /^data:[^,]{0,100};base64,/;

/** Hashed and compressed in the thread pool, so that no request waits for a large file. */
export const sha1Of = async (content: Buffer): Promise<string> =>
  Buffer.from(await subtle.digest('SHA-1', content as Buffer<ArrayBuffer>)).toString('hex');

export const hasMapName = (url: string): boolean => withoutQuery(url).endsWith('.map');

/** The value of a script's last comment such as `//# debugId=...`. */
function pragma(script: Buffer, name: string): string | undefined {
  const mark = `//# ${name}=`;
  const start = script.lastIndexOf(mark);
  if (start < 0) return undefined;
  const end = script.indexOf('\n', start);
  return storable(script.toString('utf8', start + mark.length, end < 0 ? undefined : end).trim());
}

/** A file's row, followed by that of its map if it holds the map itself. */
async function describe({ url, isMap, headers, content }: Artifact): Promise<[Described, Buffer][]> {
  if (!url || Buffer.byteLength(url) > UPLOAD_LIMITS.nameBytes) {
    throw new UserError(`A file's name has 1 to ${UPLOAD_LIMITS.nameBytes} bytes`);
  }
  const reference = isMap
    ? ''
    : (headers.sourcemap ?? headers['x-sourcemap'] ?? pragma(content, 'sourceMappingURL') ?? '');
  const debugId = headers['debug-id'] ?? (isMap ? undefined : pragma(content, 'debugId'));
  const named = reference && reference.length <= UPLOAD_LIMITS.nameBytes ? uploadNames(resolveUrl(reference, url)) : [];
  const file: Described = {
    url,
    debug_id: parseDebugId(debugId) ?? null,
    is_map: isMap,
    map_urls: isMap ? [] : [...new Set([...named, ...conventionalMapNames(url)])],
    headers: Object.fromEntries(Object.entries(headers).filter(([, value]) => value.length <= MAX_HEADER_LENGTH)),
    size: content.length,
    sha1: await sha1Of(content),
  };
  if (!INLINE_MAP.test(reference)) return [[file, content]];
  const inline = Buffer.from(reference.slice(reference.indexOf(',') + 1), 'base64');
  const mapHeaders: Artifact['headers'] = debugId ? { 'debug-id': debugId } : {};
  return [
    [file, content],
    ...(await describe({ url: `${withoutQuery(url)}.map`, isMap: true, headers: mapHeaders, content: inline })),
  ];
}

/** Throws a refusal if an upload of that size would leave the private Postgres too little room. */
export async function checkDiskRoom(config: Config, bytes: number): Promise<void> {
  if (!(await hasDiskRoom(config, bytes))) throw unavailable('disk_full', "The server's disk is full");
}

/** Stores all of the files or none. Returns their ids, unless an equal upload came first. */
export async function storeBundle(
  { db, blobs, config }: Storage,
  bundle: BundleIdentity,
  artifacts: AsyncIterable<Artifact> | Artifact[],
): Promise<number[]> {
  const stored: NewBundleFile[] = [];
  let pack: { files: Omit<NewBundleFile, 'pack_key'>[]; pieces: Buffer[]; size: number } = {
    files: [],
    pieces: [],
    size: 0,
  };

  async function closePack(): Promise<void> {
    await checkDiskRoom(config, pack.size);
    const pack_key = await blobs.put(`bundles/${bundle.projectId}/${randomUUID()}`, Buffer.concat(pack.pieces));
    for (const file of pack.files) stored.push({ ...file, pack_key });
    pack = { files: [], pieces: [], size: 0 };
  }

  try {
    for await (const artifact of artifacts) {
      for (const [file, content] of await describe(artifact)) {
        const piece = await promisify(gzip)(content, {
          level: 3,
          chunkSize: Math.min(content.length + 64, PACK_BYTES),
        });
        pack.files.push({ ...file, pack_start: pack.size, pack_end: pack.size + piece.length });
        pack.pieces.push(piece);
        pack.size += piece.length;
        if (pack.size >= PACK_BYTES) await closePack();
      }
    }
    if (pack.size > 0) await closePack();
  } catch (error) {
    for (const key of new Set(stored.map((file) => file.pack_key))) await trashBlob(db, key);
    throw error;
  }
  return addBundle(db, bundle, stored);
}
