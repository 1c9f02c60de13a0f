import { z } from 'zod';
import { UserError } from '../../../platform/base/errors.ts';
import { createMutex } from '../../../platform/base/mutex.ts';
import { operation } from '../../../platform/operations/operation.ts';
import type { Storage } from '../../../platform/services.ts';
import { allProjects, withinProjects } from '../../projects/index.ts';
import { ProjectRefs, ReleaseRef, requireRelease, Version } from '../../releases/index.ts';
import { type BundleIdentity, renewBundle } from '../queries/bundles.ts';
import { renewChunks } from '../queries/chunks.ts';
import { checkSize, UPLOAD_LIMITS } from '../uploads/limits.ts';
import { Dist, sha1Of, storeBundle } from '../uploads/store.ts';
import { openBundle } from '../uploads/zip.ts';

const Sha1 = z
  .string()
  .toLowerCase()
  .regex(/^[\da-f]{40}$/, 'it is not a SHA-1');
const Chunked = { checksum: Sha1, chunks: z.array(Sha1).max(10_000) };

export interface Assembly {
  state: 'ok' | 'not_found' | 'error';
  missingChunks: string[];
  detail?: string;
}

/** The chunks joined, or the names of those that are missing. */
async function joinChunks({ db, blobs }: Storage, sha1s: string[]): Promise<Buffer | string[]> {
  const stored = await renewChunks(db, sha1s);
  const chunks = sha1s.flatMap((sha1) => stored.get(sha1) ?? []);
  if (chunks.length < sha1s.length) return [...new Set(sha1s.filter((sha1) => !stored.has(sha1)))];
  const size = chunks.reduce((sum, chunk) => sum + chunk.size, 0);
  checkSize('The bundle', size, UPLOAD_LIMITS.bundleBytes);
  const joined = Buffer.alloc(size);
  const lost: string[] = [];
  let at = 0;
  for (const chunk of chunks) {
    const content = await blobs.get(chunk.blob_key);
    if (content) content.copy(joined, at);
    else lost.push(chunk.sha1);
    at += chunk.size;
  }
  return lost.length > 0 ? lost : joined;
}

async function assemble(storage: Storage, bundles: BundleIdentity[], chunks: string[]): Promise<Assembly> {
  let joined: Buffer | string[] | undefined;
  for (const named of bundles) {
    if (await renewBundle(storage.db, named)) continue;
    joined ??= await joinChunks(storage, chunks);
    if (Array.isArray(joined)) return { state: 'not_found', missingChunks: joined };
    if ((await sha1Of(joined)) !== named.checksum) throw new UserError('The chunks together have another checksum');
    const { release, dist, artifacts } = await openBundle(joined);
    const bundle = {
      ...named,
      release: named.release || (Version.safeParse(release).data ?? ''),
      dist: named.dist || (Dist.safeParse(dist).data ?? ''),
    };
    if (!(await renewBundle(storage.db, bundle))) await storeBundle(storage, bundle, artifacts());
  }
  return { state: 'ok', missingChunks: [] };
}

/** A bundle is in memory while it is assembled, so only one is assembled at a time. */
const oneAtATime = createMutex();

/** The reply waits for the work, so a build that goes on finds its maps in place. */
function enqueue(storage: Storage, bundles: BundleIdentity[], chunks: string[]): Promise<Assembly> {
  return oneAtATime(() => assemble(storage, bundles, chunks)).catch((error: unknown) => {
    if (error instanceof UserError) return { state: 'error', missingChunks: [], detail: error.message };
    throw error;
  });
}

export const assembleBundle = operation({
  permission: 'releases:write',
  input: { ...Chunked, projects: ProjectRefs, version: Version.or(z.literal('')).nullish(), dist: Dist },
  async run(context, { checksum, chunks, projects, version, dist }) {
    const named = await allProjects(await withinProjects(context.db, projects));
    const bundles = named.map(({ id }) => ({ project_id: id, release: version ?? '', dist, checksum }));
    return enqueue(context, bundles, chunks);
  },
});

export const assembleReleaseBundle = operation({
  permission: 'releases:write',
  input: { ...Chunked, ...ReleaseRef },
  async run(context, { checksum, chunks, ...release }) {
    const { rows } = await requireRelease(context.db, release);
    const bundles = rows.map(({ project_id, version }) => ({ project_id, release: version, dist: '', checksum }));
    return enqueue(context, bundles, chunks);
  },
});
