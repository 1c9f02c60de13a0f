import type { Entry, ZipFile } from 'yauzl';
import { z } from 'zod';
import { parseJson } from '../../../core/protocol/json.ts';
import { messageOf, UserError } from '../../../platform/base/errors.ts';
import { checkSize, UPLOAD_LIMITS } from './limits.ts';
import { type Artifact, hasMapName } from './store.ts';

const Manifest = z.object({
  release: z.string().nullish(),
  dist: z.string().nullish(),
  files: z
    .record(
      z.string(),
      z.object({
        url: z.string().nullish(),
        type: z.string().nullish(),
        headers: z.record(z.string(), z.string()).nullish(),
      }),
    )
    .default({}),
});

const notAZip = (error: unknown): never => {
  throw error instanceof UserError ? error : new UserError(`The bundle is not a valid zip file: ${messageOf(error)}`);
};

/** The declared sizes are checked here, and yauzl refuses content that is longer than it was declared. */
async function listEntries(zip: ZipFile): Promise<Map<string, Entry>> {
  if (zip.entryCount > UPLOAD_LIMITS.entries) {
    throw new UserError(`The bundle has more than the limit of ${UPLOAD_LIMITS.entries} entries`);
  }
  const entries = new Map<string, Entry>();
  let inflated = 0;
  for await (const entry of zip.eachEntry()) {
    const name = entry.fileNameRaw.toString();
    inflated += entry.uncompressedSize;
    checkSize(
      name,
      entry.uncompressedSize,
      name === 'manifest.json' ? UPLOAD_LIMITS.manifestBytes : UPLOAD_LIMITS.fileBytes,
    );
    checkSize("The bundle's content", inflated, UPLOAD_LIMITS.inflatedBytes);
    entries.set(name, entry);
  }
  return entries;
}

/** Opens an artifact bundle: a zip file whose `manifest.json` gives each file a URL and headers. */
export async function openBundle(bytes: Buffer) {
  const { fromBufferPromise } = await import('yauzl');
  // Names are only looked up, never written to, so one with `..` in it does no harm.
  const zip = await fromBufferPromise(bytes, { decodeStrings: false }).catch(notAZip);
  const entries = await listEntries(zip).catch(notAZip);

  async function read(name: string): Promise<Buffer> {
    const entry = entries.get(name);
    if (!entry) throw new UserError(`The bundle has no ${name}`);
    return Buffer.concat(await (await zip.openReadStreamPromise(entry)).toArray());
  }

  const manifestText = (await read('manifest.json').catch(notAZip)).toString();
  let manifest: z.output<typeof Manifest>;
  try {
    manifest = Manifest.parse(parseJson(manifestText));
  } catch {
    throw new UserError("The bundle's manifest.json is not a manifest of files");
  }

  return {
    ...manifest,
    /** Reads the files one at a time. */
    async *artifacts(): AsyncIterable<Artifact> {
      for (const [path, file] of Object.entries(manifest.files)) {
        const url = file.url || path;
        const headers = Object.entries(file.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
        const isMap = file.type === 'source_map' || hasMapName(url);
        yield { url, isMap, headers: Object.fromEntries(headers), content: await read(path).catch(notAZip) };
      }
    },
  };
}
