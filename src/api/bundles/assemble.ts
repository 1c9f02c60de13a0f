import { z } from 'zod';
import { UserError } from '../../base/errors.ts';
import { holdChunks } from '../../db/bundle-chunks.ts';
import { type BundleIdentity, renewBundle } from '../../db/bundles.ts';
import type { Storage } from '../../services.ts';
import { formatBytes } from '../../settings/values.ts';
import { Dist, ProjectRefs, Version } from '../release-input.ts';
import { releaseOf, releasePaths } from '../releases.ts';
import { type Call, ORGANIZATION, type Route, route } from '../route.ts';
import { UPLOAD_LIMITS } from './limits.ts';
import { sha1Of, storeBundle } from './store.ts';
import { openBundle } from './zip.ts';

const Sha1 = z
  .string()
  .toLowerCase()
  .regex(/^[\da-f]{40}$/, 'it is not a SHA-1');
const Chunked = z.object({ checksum: Sha1, chunks: z.array(Sha1).max(10_000) });
const ArtifactBundle = Chunked.extend({
  projects: ProjectRefs,
  version: Version.or(z.literal('')).nullish(),
  dist: Dist,
});

interface Assembly {
  state: 'ok' | 'not_found' | 'error';
  missingChunks: string[];
  detail?: string;
}

const DONE: Assembly = { state: 'ok', missingChunks: [] };

/** The chunks joined, or the names of those that are not here. */
async function joinChunks({ db, blobs }: Storage, sha1s: string[]): Promise<Buffer | string[]> {
  const held = new Map((await holdChunks(db, sha1s)).map((chunk) => [chunk.sha1, chunk]));
  const chunks = sha1s.flatMap((sha1) => held.get(sha1) ?? []);
  if (chunks.length < sha1s.length) return [...new Set(sha1s.filter((sha1) => !held.has(sha1)))];
  const size = chunks.reduce((sum, chunk) => sum + chunk.size, 0);
  if (size > UPLOAD_LIMITS.bundleBytes) {
    throw new UserError(`The bundle is larger than the limit of ${formatBytes(UPLOAD_LIMITS.bundleBytes)}`);
  }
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
  return DONE;
}

/** A bundle is in memory while it is assembled, so they take turns. */
let lastTurn: Promise<unknown> = Promise.resolve();

/** The reply waits for the work, so a build that goes on finds its maps in place. */
function assembleInTurn(call: Call, bundles: BundleIdentity[], chunks: string[]): Promise<Assembly> {
  const turn = lastTurn.then(() => assemble(call.services, bundles, chunks));
  lastTurn = turn.catch(() => {});
  return turn.catch((error: unknown) => {
    if (error instanceof UserError) return { state: 'error', missingChunks: [], detail: error.message };
    throw error;
  });
}

export const assembleRoutes: Route[] = [
  route('post', `${ORGANIZATION}/artifactbundle/assemble`, ['releases'], async (call) => {
    const { checksum, chunks, projects, version, dist } = call.body(ArtifactBundle);
    const bundles = (await call.projectsNamed(projects)).map(({ id }) => ({
      projectId: id,
      release: version ?? '',
      dist: dist ?? '',
      checksum,
    }));
    return assembleInTurn(call, bundles, chunks);
  }),
  route('post', releasePaths('/assemble'), ['releases'], async (call) => {
    const { checksum, chunks } = call.body(Chunked);
    const bundles = (await releaseOf(call)).map((row) => ({
      projectId: row.project_id,
      release: row.version,
      dist: '',
      checksum,
    }));
    return assembleInTurn(call, bundles, chunks);
  }),
].flat();
