// Collects a few events among which all of a filter's matches must be: by the indexes of tags, or by one quick pass
// over a table. Where matches are rare, that beats reading events in order.
import { LEVELS } from '../../../../core/event/types.ts';
import { isExact, type Pattern, patternText } from '../../../../core/search/pattern.ts';
import { isGroup } from '../../../../core/search/tree.ts';
import type { Db } from '../../../../platform/db/database.ts';
import { from, inScope } from '../../../../platform/db/from.ts';
import { join, type Sql, sql } from '../../../../platform/db/sql.ts';
import { passFor } from './content.ts';
import {
  type Condition,
  earliestReceipt,
  type Filter,
  inRange,
  likePattern,
  matches,
  overlaps,
  type TimeRange,
} from './filter.ts';

/** The fields that every event also has as a tag. */
const FIELD_TAGS: Record<string, string> = { release: 'sentry:release', environment: 'environment', level: 'level' };
/** A page is filled sooner by reading events in order than by collecting more than this many. */
const MOST_EVENTS = 50_000;
const FEW_EVENTS = 1000;
/** A pass over a table, which a wildcard needs too, is taken to cost as much as collecting this many events. */
const PASS_COST = 20_000;

/** The tag that an event must have for the condition to hold, and that is enough for it. */
export function asTag(condition: Condition): { key: string; values: Pattern[] } | undefined {
  if (condition.kind === 'tag') return condition.negated ? undefined : condition;
  const key = condition.kind === 'field' && FIELD_TAGS[condition.field];
  if (!key) return undefined;
  if (!condition.negated) return { key, values: condition.values };
  // Every event has a level, so one that lacks some has one of the others.
  const others = LEVELS.filter((level) => !condition.values.some((value) => [level, '*'].includes(patternText(value))));
  return key === 'level' && others.length > 0 ? { key, values: others.map((level) => [level]) } : undefined;
}

export interface Place extends TimeRange {
  /** Set where only one issue is searched. */
  issueId?: number;
}

interface Lookup {
  /** Each selects `project_id` and `event_id`. */
  queries: Sql[];
  /** About how many events they find. */
  cost: number;
}

async function lookUpCondition(db: Db, condition: Condition, { issueId, start }: Place): Promise<Lookup | undefined> {
  const since = earliestReceipt({ start });
  const pass = passFor(condition, since, inScope(db, sql`project_id`), issueId);
  // Most events of a project have the same platform, so any other lookup is better.
  if (pass) return { queries: [pass], cost: condition.kind === 'field' ? MOST_EVENTS : PASS_COST };
  if (condition.kind === 'id' && !condition.negated) {
    const query = sql`SELECT project_id, event_id FROM internal.event_rows WHERE event_id = ${condition.eventId}`;
    return { queries: [query], cost: 0 };
  }
  const tag = asTag(condition);
  if (!tag) return undefined;
  const { key, values } = tag;
  const { counted } = await db.one<{ counted: number }>(sql`
    SELECT coalesce(sum(times_seen), 0)::bigint AS counted FROM (
      SELECT times_seen FROM internal.tag_counts WHERE key = ${key} AND ${matches(sql`value`, values)}
        AND ${issueId ? sql`issue_id = ${issueId}` : sql`true`} LIMIT 2000) counters`);
  const queries = values.map((value) => {
    const text = isExact(value) ? value[0] : likePattern(value);
    return sql`SELECT * FROM internal.tagged_events(${key}, ${text}, ${!isExact(value)}, ${issueId}, ${since})`;
  });
  return { queries, cost: counted + (values.every(isExact) ? 0 : PASS_COST) };
}

async function lookUp(db: Db, filter: Filter, place: Place): Promise<Lookup | undefined> {
  if (!isGroup(filter)) return lookUpCondition(db, filter, place);
  const found: Lookup[] = [];
  for (const part of filter.parts) {
    const lookup = await lookUp(db, part, place);
    if (lookup) found.push(lookup);
    else if (filter.kind === 'or') return undefined;
  }
  if (filter.kind === 'and' || found.length === 0) return found.sort((a, b) => a.cost - b.cost)[0];
  return { queries: found.flatMap(({ queries }) => queries), cost: found.reduce((sum, { cost }) => sum + cost, 0) };
}

/** Whether a time range has so few events that reading them beats a pass over a table. */
export async function hasFewEvents(db: Db, place: Place): Promise<boolean> {
  if (!place.start && !place.end) return false;
  const issues = from(db, 'issues')
    .whereSql(overlaps(place))
    .where(place.issueId ? { id: place.issueId } : {});
  const beyond = await db.row(sql`
    SELECT true FROM ${issues} issues, LATERAL (
      SELECT FROM internal.event_rows WHERE issue_id = issues.id AND kept IN (true, false)
        AND ${inRange(sql`timestamp`, place)} OFFSET 0) e
    OFFSET ${PASS_COST} LIMIT 1`);
  return !beyond;
}

export interface CandidateRows {
  /** A query for rows `e` that ends in its WHERE clause. */
  rows: Sql;
  /** Whether indexes give them, without a pass over a table. */
  isQuick: boolean;
}

/** Undefined if the filter requires nothing that is worth looking up. */
export async function candidateRows(db: Db, filter: Filter, place: Place): Promise<CandidateRows | undefined> {
  const lookup = await lookUp(db, filter, place);
  if (!lookup || lookup.cost > MOST_EVENTS) return undefined;
  if (lookup.cost >= PASS_COST && (await hasFewEvents(db, place))) return undefined;
  const rows = sql`
    SELECT e.* FROM (${join(lookup.queries, ' UNION ')}) found, LATERAL (
      SELECT * FROM internal.event_rows WHERE (event_id, project_id) = (found.event_id, found.project_id) OFFSET 0) e
    WHERE ${inScope(db, sql`found.project_id`)} AND ${inRange(sql`e.timestamp`, place)}`;
  return { rows, isQuick: lookup.cost <= FEW_EVENTS };
}
