import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { Blobs } from '../../../platform/blobs/blobs.ts';
import type { FilePlace } from '../queries/bundles.ts';

/** An uploaded file's bytes. Undefined if the blob store has lost them. */
export async function readBundleFile(blobs: Blobs, place: FilePlace): Promise<Buffer | undefined> {
  const pack = await blobs.get(place.pack_key);
  return pack && promisify(gunzip)(pack.subarray(place.pack_start, place.pack_end), { chunkSize: 1024 * 1024 });
}
