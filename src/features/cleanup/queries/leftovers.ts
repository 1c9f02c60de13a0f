// The rows that go once no remaining event needs them. Each kind is described by the event rows that stay, so it means
// the same before and after the expired ones are deleted. A dry run depends on that.
import type { ItemKind } from '../../../ingest/item-kind.ts';
import { DAY, floorTo, HOUR, isoDate } from '../../../platform/base/time.ts';
import type { Db, Transaction } from '../../../platform/db/database.ts';
import { from } from '../../../platform/db/from.ts';
import type { Table } from '../../../platform/db/query.ts';
import { empty, raw, type Sql, sql } from '../../../platform/db/sql.ts';
import { abandonFailedEvents } from '../../outcomes/index.ts';
import { type Expiry, eventRows, isExpired } from './expiry.ts';

export interface Leftover {
  name: string;
  table: Table;
  /** The columns that identify a row. Both queries select them. */
  key: string;
  candidates: Sql;
  /** `rows` is a subquery of event rows. */
  used(rows: Sql): Sql;
  /** This replaces the plain DELETE. */
  erase?(tx: Transaction, ids: number[]): Promise<void>;
}

export interface ProjectExpiry {
  projectId: number;
  cutoff: Date;
  /** The project's event rows that stay. */
  remaining: Sql;
  /** The ids of the issues that lose events. */
  thinned: Sql;
  /** No removed event has a timestamp this late, so counters that were touched later need no look. */
  horizon: Date;
}

export async function projectExpiry(
  db: Db,
  expiry: Expiry,
  projectId: number,
  dryRun: boolean,
): Promise<ProjectExpiry> {
  const cutoff = expiry.cutoffs.get(projectId) ?? new Date(0);
  const expired = isExpired({ ...expiry, cutoffs: new Map([[projectId, cutoff]]) });
  const { latest } = await db.one<{ latest: Date }>(sql`
    SELECT greatest(max(cutoff), ${cutoff}) AS latest FROM internal.thinned_issues WHERE project_id = ${projectId}`);
  return {
    projectId,
    cutoff,
    remaining: eventRows(projectId, sql`NOT ${expired}`),
    thinned: sql`(
      SELECT coalesce(merged.issue_id, t.issue_id) FROM internal.thinned_issues t
      LEFT JOIN internal.issue_redirects merged ON merged.old_id = t.issue_id WHERE t.project_id = ${projectId}
      ${dryRun ? sql`UNION SELECT issue_id FROM ${eventRows(projectId, expired)} e` : empty})`,
    // A client's clock may run a little ahead.
    horizon: new Date(floorTo(HOUR, latest.getTime()) + 2 * HOUR),
  };
}

export const forgetThinned = (db: Db, project_id: number): Promise<number> =>
  from(db, 'internal.thinned_issues').where({ project_id }).delete();

export const unused = (kind: Leftover, rows: Sql): Sql => sql`(${kind.candidates}) EXCEPT (${kind.used(rows)})`;

/** Items that expire by their event are as old as it or, if it never came, as themselves. */
function expiredItems(
  { projectId, cutoff }: ProjectExpiry,
  { name, table, by }: NonNullable<ItemKind['expire']>,
): Leftover {
  const mappings = by === 'event' ? sql`LEFT JOIN event_mappings m USING (project_id, event_id)` : empty;
  const ids = sql`SELECT t.id FROM ${raw(table)} t ${mappings} WHERE t.project_id = ${projectId} AND`;
  const time = by === 'event' ? sql`coalesce(m.received_at, t.received_at)` : raw(by);
  const used = (rows: Sql): Sql =>
    by === 'event'
      ? sql`${ids} least(m.received_at, t.received_at) < ${cutoff} AND t.event_id IN (SELECT event_id FROM ${rows} e)`
      : sql`${ids} false`;
  return { name, table, key: 'id', candidates: sql`${ids} ${time} < ${cutoff}`, used };
}

/** The stored items of every kind, and those that failed to save. They must go before the event mappings do. */
export const items = (project: ProjectExpiry, kinds: ItemKind[]): Leftover[] => [
  ...kinds.flatMap(({ expire }) => (expire ? expiredItems(project, expire) : [])),
  {
    ...expiredItems(project, { name: 'failed events', table: 'internal.failed_events', by: 'failed_at' }),
    erase: (tx, ids) => abandonFailedEvents(tx, project.projectId, ids),
  },
];

export function templates({ projectId, cutoff }: ProjectExpiry): Leftover {
  const end = new Date(floorTo(DAY, cutoff.getTime()) + DAY);
  const old = sql`
    internal.event_templates WHERE project_id = ${projectId} AND day < ${isoDate(end)}::date`;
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
