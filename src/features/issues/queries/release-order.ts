import { compareVersions } from '../../../core/grouping/release-order.ts';
import type { Db } from '../../../platform/db/database.ts';
import { from } from '../../../platform/db/from.ts';
import type { Row } from '../../../platform/db/query.ts';

export type ReleaseRank = Pick<Row<'releases'>, 'id' | 'version'>;

/** By version number where both have one, and otherwise by which Errata heard of first. */
export const compareReleases = (a: ReleaseRank, b: ReleaseRank): number =>
  compareVersions(a.version, b.version) ?? a.id - b.id;

const releasesOf = (db: Db, project_id: number) => from(db, 'releases').select('id', 'version').where({ project_id });

/** Makes the releases that do not exist yet, in the given order, and returns them all. */
export async function ensureReleases(
  db: Db,
  project_id: number,
  versions: string[],
): Promise<Map<string, ReleaseRank>> {
  await from(db, 'releases')
    .insert(versions.map((version) => ({ project_id, version })))
    .onConflict()
    .ignore();
  const releases = await releasesOf(db, project_id).whereAny('version', versions);
  return new Map(releases.map((release) => [release.version, release]));
}

/** The releases that could be the one running now: the most recently made, oldest first. */
export const recentReleases = async (db: Db, projectId: number): Promise<ReleaseRank[]> =>
  (await releasesOf(db, projectId).orderBy('id', 'desc').limit(200)).reverse();
