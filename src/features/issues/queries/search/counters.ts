// What an issue's counters and the indexes of tags can say of a filter, without reading any event.
import { isExact, type Pattern } from '../../../../core/search/pattern.ts';
import { isGroup, leavesOf, partsOf, split } from '../../../../core/search/tree.ts';
import { subquery } from '../../../../platform/db/from.ts';
import { raw, type Sql, sql } from '../../../../platform/db/sql.ts';
import {
  allOf,
  anyOf,
  type Condition,
  compile,
  type Filter,
  fenced,
  isOfIssue,
  matches,
  onIssues,
  overlaps,
  type TimeRange,
} from './filter.ts';
import { asTag } from './lookup.ts';

/** A condition on `issues` that holds for every issue with a matching event. Unless it is exact, it holds for more. */
export interface Candidates {
  holds: Sql;
  isExact: boolean;
}

interface Options extends TimeRange {
  /** Postgres then looks up each issue that it is asked about, rather than first collect all that match. */
  oneByOne: boolean;
}

const MOST_RARE_BLOCKS = 2000;

/** A condition on `event_blocks`: one of its events has the tag, and no counter counts it. */
const hasUncounted = (key: string, values: Pattern[]): Sql =>
  values.every(isExact)
    ? anyOf(values.map((value) => sql`uncounted_tags @> ${{ [key]: value }}`))
    : sql`(${key} = ANY(uncounted_keys)) IS NOT FALSE
        AND EXISTS (SELECT FROM jsonb_array_elements_text(uncounted_tags -> ${key}) value WHERE ${matches(sql`value`, values)})`;

function issueHasTag(key: string, values: Pattern[], oneByOne: boolean): Sql {
  const counters = subquery('internal.tag_counts')
    .select('issue_id')
    .where({ key })
    .whereSql(matches(sql`value`, values));
  const has = hasUncounted(key, values);
  // The blocks that are counted and those that are not have an index each.
  const inBlocks = (counted: Sql) =>
    subquery('internal.event_blocks').select('issue_id').whereSql(sql`${counted} AND ${has}`);
  if (!oneByOne) {
    const tagged = sql`${counters} UNION ${inBlocks(sql`counted`)} UNION ${inBlocks(sql`NOT counted`)}`;
    return sql`issues.id IN (${tagged})`;
  }
  const ofIssue = { issue_id: sql`issues.id` };
  const notCounted = subquery('internal.event_blocks')
    .select('uncounted_tags', 'uncounted_keys')
    .where(ofIssue)
    .whereSql(sql`NOT counted`);
  const inOwnBlocks = sql`EXISTS (SELECT FROM ${fenced(notCounted)} blocks WHERE ${has})`;
  // The index soon gives all blocks with a rare value, and an issue's own blocks soon show a common one.
  const isRare = values.every(isExact) && sql`NOT EXISTS ${inBlocks(sql`NOT counted`).offset(MOST_RARE_BLOCKS)}`;
  return sql`(EXISTS ${fenced(counters.where(ofIssue))}
    OR CASE WHEN ${isRare} THEN issues.id IN ${inBlocks(sql`NOT counted`)} ELSE ${inOwnBlocks} END
    OR issues.id IN ${inBlocks(sql`counted`)})`;
}

/** `issue_releases` has a row for each pair of a release and an environment. */
export const isInReleases = (condition: Condition): boolean =>
  condition.kind === 'issue'
    ? !condition.ever || isInReleases(condition.ever)
    : condition.kind === 'field' && ['release', 'environment'].includes(condition.field);

/** Makes a release, an environment or a tag into a condition on the issue: that it has had it, or else never has. */
export function everHad({ negated, ...ever }: Condition): Condition {
  return { kind: 'issue', holds: candidatesOf(ever, { oneByOne: true }).holds, ever, negated };
}

function byReleases(filter: Filter, options: Options): Candidates {
  const sqlOf = (condition: Condition): Sql =>
    condition.kind === 'field'
      ? sql`(${matches(raw(`nullif(issue_releases.${condition.field}, '')`), condition.values)}) IS TRUE`
      : onIssues({ ...condition, negated: false });
  const seen = subquery('issue_releases')
    .where({ issue_id: sql`issues.id` })
    .whereSql(allOf([overlaps(options), compile(filter, sqlOf)]));
  return { holds: sql`EXISTS ${options.oneByOne ? fenced(seen) : seen}`, isExact: !options.end };
}

function byTag(condition: Condition, { start, end, oneByOne }: Options): Candidates {
  const tag = asTag(condition);
  return { holds: tag ? issueHasTag(tag.key, tag.values, oneByOne) : sql`true`, isExact: !!tag && !start && !end };
}

export function candidatesOf(filter: Filter, options: Options): Candidates {
  const leaves = leavesOf(filter);
  if (leaves.every(isOfIssue)) return { holds: onIssues(filter), isExact: true };
  if (leaves.every(isInReleases)) return byReleases(filter, options);
  if (!isGroup(filter)) return byTag(filter, options);
  if (filter.kind === 'or') {
    const parts = filter.parts.map((part) => candidatesOf(part, options));
    return { holds: anyOf(parts.map(({ holds }) => holds)), isExact: parts.every((part) => part.isExact) };
  }
  const [ofReleases, others] = split(filter, isInReleases);
  const parts = [ofReleases, ...partsOf('and', others)];
  const found = parts.map((part) => candidatesOf(part, options));
  // Each part may be met by another event.
  const isOneEvent = parts.filter((part) => !leavesOf(part).every(isOfIssue)).length === 1;
  return { holds: allOf(found.map(({ holds }) => holds)), isExact: isOneEvent && found.every((part) => part.isExact) };
}
