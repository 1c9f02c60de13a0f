// What goes once no remaining event needs it. Each kind is its candidates minus those in use, and is phrased in terms
// of the rows that stay. It therefore means the same before and after the expired rows go, as a dry run needs.
import { DAY, floorTo, HOUR } from '../../base/time.ts';
import { type Db, empty, raw, type Sql, sql, type Transaction } from '../database.ts';
import { abandonFailedEvents } from '../failed-events.ts';
import { eraseIssues } from '../issue-removal.ts';
import { type Expiry, isExpired } from './expiry.ts';
import { RELEASE_AND_ENVIRONMENT, USER_HASH } from './recount.ts';

export interface Leftover {
  name: string;
  table: string;
  /** The columns that identify a row. Both queries select them. */
  key: string;
  candidates: Sql;
  /** `rows` is a subquery of event rows. */
  used(rows: Sql): Sql;
  /** In place of a plain DELETE. */
  erase?(tx: Transaction, ids: number[]): Promise<void>;
}

export interface Scope {
  projectId: number;
  cutoff: Date;
  /** The project's event rows that stay. */
  remaining: Sql;
  /** The ids of the issues that lose events. */
  thinned: Sql;
  /** No removed event has a timestamp this late, so counters that were touched later need no look. */
  horizon: Date;
}

export async function scopeOf(db: Db, expiry: Expiry, projectId: number, dryRun: boolean): Promise<Scope> {
  const cutoff = expiry.cutoffs.get(projectId) ?? new Date(0);
  const expired = isExpired({ ...expiry, cutoffs: new Map([[projectId, cutoff]]) });
  const rows = sql`internal.event_rows e WHERE e.project_id = ${projectId}`;
  const { latest } = await db.one<{ latest: Date }>(sql`
    SELECT greatest(max(cutoff), ${cutoff}) AS latest FROM internal.thinned_issues WHERE project_id = ${projectId}`);
  return {
    projectId,
    cutoff,
    remaining: sql`(SELECT * FROM ${rows} AND NOT ${expired})`,
    thinned: sql`(
      SELECT coalesce(merged.issue_id, t.issue_id) FROM internal.thinned_issues t
      LEFT JOIN internal.issue_redirects merged ON merged.old_id = t.issue_id WHERE t.project_id = ${projectId}
      ${dryRun ? sql`UNION SELECT issue_id FROM ${rows} AND ${expired}` : empty})`,
    // A client's clock may run a little ahead.
    horizon: new Date(floorTo(HOUR, latest.getTime()) + 2 * HOUR),
  };
}

export async function forgetThinned(db: Db, projectId: number): Promise<void> {
  await db.run(sql`DELETE FROM internal.thinned_issues WHERE project_id = ${projectId}`);
}

export const unused = (kind: Leftover, rows: Sql): Sql => sql`(${kind.candidates}) EXCEPT (${kind.used(rows)})`;

/** These are as old as their event or, where that never came, as themselves. They go before the mappings do. */
export function sideItems({ projectId, cutoff }: Scope): Leftover[] {
  const withEvent = (name: string, table: string): Leftover => {
    const items = sql`
      SELECT t.id FROM ${raw(table)} t LEFT JOIN event_mappings m USING (project_id, event_id)
      WHERE t.project_id = ${projectId} AND`;
    return {
      name,
      table,
      key: 'id',
      candidates: sql`${items} coalesce(m.received_at, t.received_at) < ${cutoff}`,
      used: (rows) => sql`
        ${items} least(m.received_at, t.received_at) < ${cutoff} AND t.event_id IN (SELECT event_id FROM ${rows} e)`,
    };
  };
  const failed = sql`SELECT id FROM internal.failed_events WHERE project_id = ${projectId}`;
  return [
    withEvent('attachments', 'internal.attachment_rows'),
    withEvent('user reports', 'internal.reports'),
    {
      name: 'failed events',
      table: 'internal.failed_events',
      key: 'id',
      candidates: failed,
      used: () => sql`${failed} AND failed_at >= ${cutoff}`,
      erase: (tx, ids) => abandonFailedEvents(tx, projectId, ids),
    },
  ];
}

export function templates({ projectId, cutoff }: Scope): Leftover {
  const end = new Date(floorTo(DAY, cutoff.getTime()) + DAY);
  const old = sql`
    internal.event_templates WHERE project_id = ${projectId} AND day < ${end.toISOString().slice(0, 10)}::date`;
  return {
    name: 'shared parts',
    table: 'internal.event_templates',
    key: 'project_id, id, day',
    candidates: sql`SELECT project_id, id, day FROM ${old}`,
    used: (rows) => sql`
      SELECT project_id, template_id, (received_at AT TIME ZONE 'UTC')::date FROM ${rows} e
      WHERE received_at >= (SELECT min(day)::timestamp AT TIME ZONE 'UTC' FROM ${old}) AND received_at < ${end}`,
  };
}

/** In the order in which they can go. */
export function counters({ projectId, thinned, horizon, remaining }: Scope, recount: boolean): Leftover[] {
  const ofThinned = sql`issue_id IN ${thinned}`;
  const ofProject = sql`project_id = ${projectId}`;
  const early = sql`${ofThinned} AND kept IN (true, false) AND timestamp < ${horizon}`;
  const kind = (name: string, table: string, key: string, where: Sql, used: Leftover['used']): Leftover => {
    return { name, table, key, used, candidates: sql`SELECT ${raw(key)} FROM ${raw(table)} WHERE ${where}` };
  };
  const staying = (of: Leftover, where: Sql): Sql =>
    sql`(SELECT ${raw(of.key)} FROM ${raw(of.table)} WHERE ${where} EXCEPT (${unused(of, remaining)}))`;
  const stale = sql`${ofThinned} AND last_seen < ${horizon}`;

  const hours = kind(
    'hourly counts',
    'hourly_counts',
    'issue_id, hour, release, environment',
    sql`${ofThinned} AND hour < ${horizon}`,
    (rows) =>
      sql`SELECT issue_id, date_trunc('hour', timestamp), ${RELEASE_AND_ENVIRONMENT} FROM ${rows} e WHERE ${early}`,
  );
  const tags = kind('tag counters', 'internal.tag_counts', 'issue_id, key, value', stale, (rows) => {
    return sql`SELECT issue_id, key, value FROM ${rows} e, jsonb_each_text(counted_tags) WHERE ${early}`;
  });
  const issueReleases = kind('issue releases', 'issue_releases', 'issue_id, release, environment', stale, (rows) => {
    return sql`SELECT issue_id, ${RELEASE_AND_ENVIRONMENT} FROM ${rows} e WHERE ${early}`;
  });
  const users = kind('issue users', 'internal.issue_users', 'issue_id, user_hash', ofThinned, (rows) => {
    return sql`SELECT issue_id, ${USER_HASH} FROM ${rows} e WHERE ${ofThinned}`;
  });
  const issues = kind('issues', 'issues', 'id', sql`id IN ${thinned}`, (rows) => {
    return sql`SELECT id FROM issues i WHERE id IN ${thinned} AND EXISTS (SELECT FROM ${rows} e WHERE issue_id = i.id)`;
  });

  // One counter that is not in question is enough for its key, so the others need not be read.
  const counted = sql`(
    SELECT key FROM internal.tag_keys k WHERE ${ofProject} AND EXISTS (
      SELECT FROM internal.tag_counts WHERE key = k.key AND NOT (${stale})
        AND EXISTS (SELECT FROM issues WHERE id = issue_id AND ${ofProject} OFFSET 0) OFFSET 0)
    UNION SELECT key FROM ${staying(tags, stale)} t)`;
  const uncounted = sql`SELECT key FROM internal.tag_keys WHERE ${ofProject} EXCEPT SELECT key FROM ${counted} t`;
  const tagKeys = kind('tag keys', 'internal.tag_keys', 'project_id, key', ofProject, (rows) => {
    // Most keys have a counter, which saves reading every event.
    return sql`
      SELECT ${projectId}::bigint, key FROM ${counted} t
      UNION ALL SELECT project_id, jsonb_object_keys(loose_tags) FROM ${rows} e
      WHERE EXISTS (${uncounted}) AND loose_tags ?| ARRAY(${uncounted})`;
  });
  const seenIn = staying(issueReleases, ofProject);
  const quiet = sql`${ofProject} AND last_seen < ${horizon}`;
  const environments = kind('environments', 'environments', 'project_id, name', quiet, () => {
    return sql`SELECT ${projectId}::bigint, environment FROM ${seenIn} r`;
  });
  const named = recount ? sql`resolution_release` : sql`resolution_release, first_release, last_release`;
  const releases = kind('releases', 'releases', 'project_id, version', quiet, () => {
    return sql`
      SELECT ${projectId}::bigint, release FROM ${seenIn} r
      UNION ALL SELECT project_id, unnest(ARRAY[${named}]) FROM issues JOIN ${staying(issues, ofProject)} i USING (id)
      UNION ALL SELECT project_id, version FROM releases
      WHERE ${ofProject} AND (declared OR num_nonnulls(released_at, ref, url) > 0
        OR id IN (SELECT release_id FROM release_commits UNION SELECT release_id FROM deploys))`;
  });
  // The users stay with the lifetime count that they make up, or one who returns would be counted again.
  return [
    hours,
    tags,
    issueReleases,
    ...(recount ? [users] : []),
    { ...issues, erase: eraseIssues },
    tagKeys,
    environments,
    releases,
  ];
}
