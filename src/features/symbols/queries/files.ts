import type { Database, Db } from '../../../platform/db/database.ts';
import { from } from '../../../platform/db/from.ts';
import type { Row } from '../../../platform/db/query.ts';
import { empty, sql } from '../../../platform/db/sql.ts';
import type { FilePlace } from './bundles.ts';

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

export type ReleaseFile = Row<'internal.bundle_files'> & Pick<Row<'internal.bundles'>, 'dist' | 'uploaded_at'>;

interface FileFilter {
  ids?: number[];
  equal?: Pick<ReleaseFile, 'url' | 'dist'>;
  /** A part of the URL. */
  query?: string;
  sha1s?: string[];
  limit?: number;
  offset?: number;
}

export const findFiles = (db: Db, release: string, filter: FileFilter): Promise<ReleaseFile[]> =>
  from(db, 'internal.bundle_files')
    .join('internal.bundles', 'internal.bundles.id', 'bundle_id')
    .select('internal.bundle_files.*')
    .select('dist', 'uploaded_at')
    .where({ 'internal.bundle_files.release': release, ...filter.equal })
    .whereAny('internal.bundle_files.id', filter.ids)
    .whereAny('sha1', filter.sha1s?.length ? filter.sha1s : undefined)
    .whereSql(sql`strpos(lower(url), lower(${filter.query ?? ''})) > 0`)
    .orderBy('url')
    .orderBy('id')
    .limit(filter.limit ?? 1)
    .offset(filter.offset ?? 0);

/** A bundle goes with its last file. Until then it gets another checksum, so that it can be uploaded whole again. */
export const deleteFile = (db: Database, { id, bundle_id }: ReleaseFile): Promise<void> =>
  db.transaction(async (tx) => {
    const bundle = () => from(tx, 'internal.bundles').where({ id: bundle_id });
    await bundle().update({ checksum: `changed ${bundle_id}` });
    await from(tx, 'internal.bundle_files').where({ id }).delete();
    if (!(await from(tx, 'internal.bundle_files').where({ bundle_id }).first())) await bundle().delete();
  });
