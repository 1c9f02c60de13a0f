import type { Term } from '../../../core/search/query.ts';
import type { Db } from '../../../platform/db/database.ts';
import { from } from '../../../platform/db/from.ts';
import { sql } from '../../../platform/db/sql.ts';
import { fenced, isOwn, issuesMatching } from './conditions.ts';

export type Rank = 'last_seen' | 'first_seen' | 'times_seen' | 'users_seen' | 'score';

export interface Matches {
  ids: number[];
  /** Matches on all pages. It may be 0 past the last one. */
  total: number;
  /** Set where counting stopped early, so that there may be more than `total`. */
  atLeast?: boolean;
}

const LEADING_ISSUES = 1500;

/** One page of the issues for which every term holds, highest `rank` first. */
export async function matchIssues(db: Db, terms: Term[], rank: Rank, limit: number, offset: number): Promise<Matches> {
  const candidates = () =>
    from(db, 'issues')
      .select('id')
      .select({ rank })
      .whereSql(issuesMatching(terms.filter(isOwn)));
  const costly = terms.filter((term) => !isOwn(term));

  // A common tag or environment fills the page from the leading issues alone, long before all its issues are found.
  if (costly.length > 0 && offset + limit < LEADING_ISSUES) {
    const leading = await db.rows<{ id: number; holds: boolean }>(sql`
      SELECT id, ${issuesMatching(costly, { oneByOne: true })} AS holds
      FROM ${candidates().orderBy(rank, 'desc').orderBy('id', 'desc').limit(LEADING_ISSUES)} issues ORDER BY rank DESC, id DESC`);
    const ids = leading.filter((row) => row.holds).map((row) => row.id);
    const atLeast = leading.length === LEADING_ISSUES;
    if (!atLeast || ids.length > offset + limit)
      return { ids: ids.slice(offset, offset + limit), total: ids.length, atLeast };
  }

  // The fence keeps Postgres from sorting every issue first, in the hope of stopping early.
  const rows = await db.rows<{ id: number; total: number }>(sql`
    SELECT id, count(*) OVER () AS total FROM ${fenced(candidates().whereSql(issuesMatching(costly)))} issues
    ORDER BY rank DESC, id DESC LIMIT ${limit} OFFSET ${offset}`);
  return { ids: rows.map((row) => row.id), total: rows[0]?.total ?? 0 };
}

export const issueIdsOfEvent = (db: Db, event_id: string): Promise<number[]> =>
  from(db, 'event_mappings').where({ event_id }).pluck('issue_id');
