import type { FilePlace } from './bundles.ts';
import { type Db, empty, sql } from './database.ts';

/** A script that an event ran, with all that could lead to its map. */
export interface WantedScript {
  debugId: string | undefined;
  release: string | undefined;
  dist: string | undefined;
  /** The names that it, and its map, may have been uploaded under. */
  urls: string[];
  mapUrls: string[];
}

export interface StoredFile extends FilePlace {
  url: string;
  sha1: string;
}

export interface ScriptFiles {
  script: StoredFile | null;
  map: StoredFile | null;
}

/**
 * For each script, in order, its latest upload and that one's map. A debug id decides; without a match by it, the
 * release, dist and URL do. `markUsed` keeps the bundles from cleanup.
 */
export function findScriptFiles(
  db: Db,
  projectId: number,
  wanted: WantedScript[],
  markUsed: boolean,
): Promise<ScriptFiles[]> {
  const files = sql`
    SELECT f.bundle_id, f.release, f.map_urls, f.url, f.sha1, f.pack_key, f.pack_start, f.pack_end
    FROM internal.bundle_files f JOIN internal.bundles b ON b.id = f.bundle_id AND b.project_id = ${projectId}`;
  // A file with another debug id is of another build, whatever its name.
  const ofRelease = sql`f.release = w.release AND b.dist IN ('', w.dist) AND coalesce(f.debug_id = w."debugId", true)`;
  const byDebugId = sql`f.debug_id = w."debugId"`;
  const used = sql`, used AS (
    UPDATE internal.bundles SET used_at = now() WHERE id IN (
      SELECT id FROM internal.bundles WHERE id IN (SELECT bundle_id FROM found)
        AND coalesce(used_at < now() - interval '1 second', true) FOR NO KEY UPDATE SKIP LOCKED))`;
  return db.rows(sql`
    WITH found AS (
      SELECT w.n, map.bundle_id, to_json(script) AS script, to_json(map) AS map
      FROM json_to_recordset(${JSON.stringify(wanted.map((script, n) => ({ ...script, n })))})
        AS w (n int, "debugId" text, release text, dist text, urls text[], "mapUrls" text[])
      LEFT JOIN LATERAL (
        ${files} WHERE NOT f.is_map AND (${byDebugId} OR (f.url = ANY(w.urls) AND ${ofRelease}))
        ORDER BY (${byDebugId}) IS TRUE DESC, (b.dist = w.dist) IS TRUE DESC, b.uploaded_at DESC LIMIT 1
      ) script ON true
      LEFT JOIN LATERAL (
        ${files} WHERE (f.is_map AND ${byDebugId})
          OR (f.release = coalesce(script.release, w.release) AND f.url = ANY(coalesce(script.map_urls, w."mapUrls"))
            AND (f.bundle_id = script.bundle_id OR (${ofRelease})))
        ORDER BY (${byDebugId}) IS TRUE DESC, (b.dist = w.dist) IS TRUE DESC, b.uploaded_at DESC,
          array_position(script.map_urls, f.url) LIMIT 1
      ) map ON true
    ) ${markUsed ? used : empty}
    SELECT script, map FROM found ORDER BY n`);
}

export interface ReleaseFile extends StoredFile {
  id: number;
  dist: string;
  headers: Record<string, string>;
  size: number;
  uploaded_at: Date;
}

export interface FileFilter {
  projectIds: number[];
  release: string;
  id?: number;
  url?: string;
  dist?: string;
  urlPart?: string;
  sha1s?: string[];
}

export function listReleaseFiles(db: Db, of: FileFilter, page = { limit: 1, offset: 0 }): Promise<ReleaseFile[]> {
  return db.rows(sql`
    SELECT f.*, b.dist, b.uploaded_at FROM internal.bundle_files f JOIN internal.bundles b ON b.id = f.bundle_id
    WHERE b.project_id = ANY(${of.projectIds}::bigint[]) AND f.release = ${of.release}
      AND f.id = coalesce(${of.id}, f.id) AND f.url = coalesce(${of.url}, f.url) AND b.dist = coalesce(${of.dist}, b.dist)
      AND strpos(lower(f.url), lower(${of.urlPart ?? ''})) > 0 AND coalesce(f.sha1 = ANY(${of.sha1s}::text[]), true)
    ORDER BY f.url, f.id LIMIT ${page.limit} OFFSET ${page.offset}`);
}

/** A bundle goes with its last file. Until then it gets another checksum, so that it can be uploaded whole again. */
export async function deleteReleaseFile(db: Db, id: number): Promise<void> {
  await db.run(sql`
    WITH gone AS (DELETE FROM internal.bundle_files WHERE id = ${id} RETURNING bundle_id),
      bundle AS (
        SELECT bundle_id, EXISTS (
          SELECT FROM internal.bundle_files f WHERE f.bundle_id = gone.bundle_id AND f.id <> ${id}) AS has_more
        FROM gone),
      emptied AS (DELETE FROM internal.bundles USING bundle WHERE id = bundle_id AND NOT has_more)
    UPDATE internal.bundles SET checksum = 'changed ' || id FROM bundle WHERE id = bundle_id AND has_more`);
}
