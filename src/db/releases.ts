import { compareVersions } from '../grouping/release-order.ts';
import { type Db, sql } from './database.ts';

export interface ReleaseRank {
  id: number;
  version: string;
}

/** By version number where both have one, and otherwise by which Errata heard of first. */
export const compareReleases = (a: ReleaseRank, b: ReleaseRank): number =>
  compareVersions(a.version, b.version) ?? a.id - b.id;

/** Makes the releases that do not exist yet, in the given order, and returns them all. */
export async function ensureReleases(db: Db, projectId: number, versions: string[]): Promise<Map<string, ReleaseRank>> {
  await db.run(sql`
    INSERT INTO releases (project_id, version) SELECT ${projectId}, unnest(${versions}::text[]) ON CONFLICT DO NOTHING`);
  const releases = await db.rows<ReleaseRank>(sql`
    SELECT id, version FROM releases WHERE project_id = ${projectId} AND version = ANY(${versions}::text[])`);
  return new Map(releases.map((release) => [release.version, release]));
}

/** The releases that could be the one running now: the most recently made, oldest first. */
export async function recentReleases(db: Db, projectId: number): Promise<ReleaseRank[]> {
  const query = sql`SELECT id, version FROM releases WHERE project_id = ${projectId} ORDER BY id DESC LIMIT 200`;
  return (await db.rows<ReleaseRank>(query)).reverse();
}
