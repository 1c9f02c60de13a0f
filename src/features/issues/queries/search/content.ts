// Conditions on the content of an event `e`, whose block is `b`. Each template of the rows `scanned` is read only once.

import { tracePrefix } from '../../../../core/search/clues.ts';
import { isExact, type Pattern } from '../../../../core/search/pattern.ts';
import type { ContentKey } from '../../../../core/search/terms.ts';
import { join, raw, type Sql, sql } from '../../../../platform/db/sql.ts';
import { anyOf, type Condition, contains, matches } from './filter.ts';

const EXCEPTIONS = '$.exception.values[*]';
const STACKS = [EXCEPTIONS, '$.threads.values[*]', '$'];
const FILLS = sql`b.fills[e.position]`;
const IS_CHAIN = sql`jsonb_path_exists(internal.template_json(template), '$.exception.values[1]')`;
const MAY_BE_UNHANDLED = sql`strpos(template, '"handled":false') > 0`;

/** The array of all that the paths find in the template's JSON. */
const valuesAt = (...paths: string[]): Sql =>
  sql`(${join(
    paths.map((path) => raw(`jsonb_path_query_array(json, '${path}')`)),
    ' || ',
  )})`;

/** The JSON of `value` for the event's template. It is null, and the template is not parsed, unless `isWorthParsing`. */
const ofTemplate = (value: Sql, isWorthParsing: Sql = sql`true`): Sql => sql`((
  SELECT jsonb_object_agg(template_id, ${value}) FROM (
    SELECT DISTINCT ON (template_id) project_id, template_id, received_at FROM scanned WHERE kept
  ) used, LATERAL (
    SELECT internal.template_json(template) AS json FROM internal.event_templates t
    WHERE (t.project_id, t.id, t.day) = (used.project_id, template_id, (received_at AT TIME ZONE 'UTC')::date)
      AND ${isWorthParsing} OFFSET 0) t
) -> e.template_id::text)`;

const longest = (pieces: string[]): string => pieces.reduce((a, b) => (b.length > a.length ? b : a));

/** A quick test of JSON text, which holds wherever one of its strings matches. A template has each `%` doubled. */
function mayHold(json: Sql, values: Pattern[], percent = '%'): Sql {
  const written = (value: Pattern): string => JSON.stringify(longest(value)).slice(...(isExact(value) ? [] : [1, -1]));
  return anyOf(values.map((value) => sql`strpos(${json}, ${written(value).split('%').join(percent)}) > 0`));
}

const fill = (number: Sql): Sql => sql`split_part(${FILLS}, chr(31), ${number})`;

/** The text of the exception `link`, which lies in the fill that the template names. */
const LINK_VALUE = sql`(${fill(sql`(link ->> 'value')::int`)}::json #>> '{}')`;
const LINKS = sql`(
  SELECT jsonb_agg(link - 'stacktrace' - 'raw_stacktrace') FROM jsonb_array_elements(${valuesAt(EXCEPTIONS)}) link)`;
const someException = (holds: Sql, leastLinks = 1): Sql => sql`EXISTS (
  SELECT FROM nullif(${ofTemplate(LINKS)}, 'null') chain, jsonb_array_elements(chain) link
  WHERE jsonb_array_length(chain) >= ${leastLinks} AND ${holds})`;

function pathsOf(key: ContentKey): string[] {
  if (key === 'error.type') return [`${EXCEPTIONS}.type`];
  if (key === 'error.mechanism') return [`${EXCEPTIONS}.mechanism.type`];
  return STACKS.map((owner) => `${owner}.stacktrace.frames[*].${key.slice('stack.'.length)}`);
}

/** The JSON array of what a key finds in the event. */
export function contentValues(key: Exclude<ContentKey, 'user.ip' | 'trace'>): Sql {
  if (key !== 'error.value') return ofTemplate(valuesAt(...pathsOf(key)));
  return sql`(SELECT coalesce(jsonb_agg(${LINK_VALUE}), '[]') FROM jsonb_array_elements(nullif(${ofTemplate(LINKS)}, 'null')) link)`;
}

/** The text at a path in what events of one bug repeat: `exception`, `threads`, `stacktrace`, `sdk` and `modules`. */
export const repeatedValue = (...path: string[]): Sql => sql`(${ofTemplate(sql`json #> ${path}::text[]`)} #>> '{}')`;

/** The rest of the event, as the text of a JSON object. */
export const OWN_FIELDS = fill(sql`1`);

/** The text at a path in it. */
export const ownValue = (...path: string[]): Sql => sql`(${OWN_FIELDS}::json #>> ${path}::text[])`;

const OWN_PATHS: Partial<Record<ContentKey, string[]>> = {
  'user.ip': ['user', 'ip_address'],
  trace: ['contexts', 'trace', 'trace_id'],
};

export const isInFills = (key: ContentKey): boolean => key === 'error.value' || key in OWN_PATHS;

/** What an event that was sampled out would have said is unknown, so neither a term nor its negation finds it. */
const ifKept = (holds: Sql): Sql => sql`CASE WHEN e.kept THEN (${holds}) IS TRUE END`;

export function hasContent(key: ContentKey, values: Pattern[]): Sql {
  if (isInFills(key)) {
    const path = OWN_PATHS[key];
    const holds = path ? matches(ownValue(...path), values) : someException(matches(LINK_VALUE, values));
    return ifKept(sql`${mayHold(FILLS, values)} AND ${holds}`);
  }
  const found = sql`EXISTS (
    SELECT FROM jsonb_array_elements_text(${valuesAt(...pathsOf(key))}) value WHERE ${matches(sql`value`, values)})`;
  return ifKept(sql`${ofTemplate(found, mayHold(sql`template`, values, '%%'))} = 'true'`);
}

export const IS_UNHANDLED = ifKept(
  sql`${ofTemplate(sql`${valuesAt(`${EXCEPTIONS}.mechanism.handled`)} @> 'false'`, MAY_BE_UNHANDLED)} = 'true'`,
);

export const causesContain = (words: Pattern): Sql =>
  someException(contains(sql`concat_ws(': ', link ->> 'type', ${LINK_VALUE})`, words), 2);

/** A condition on `event_blocks` that spares most of them the reading of their fills. */
function blockMayHold(key: ContentKey, values: Pattern[]): Sql {
  const isAmongValues = sql`${mayHold(sql`searched_values`, values)} IS NOT FALSE`;
  if (key === 'error.value') return isAmongValues;
  // An address follows a colon there, which tells even `has:user.ip` from the values of exceptions.
  if (key === 'user.ip') return sql`${isAmongValues} AND (strpos(searched_values, ':"') > 0) IS NOT FALSE`;
  const prefixes = values.map(([start = '']) => tracePrefix(start));
  return prefixes.includes(undefined) ? sql`true` : sql`trace_prefixes && ${prefixes}::integer[]`;
}

/**
 * One pass over a table, for the events that may meet a condition. It skips what was received before `since`. For one
 * issue, only a pass over its blocks is quicker than reading its events in order.
 */
export function passFor(
  condition: Condition,
  since: Date | '-infinity',
  inProjects: Sql,
  issueId?: number,
): Sql | undefined {
  if (condition.negated) return undefined;
  const isNear = sql`day >= ${since}::timestamptz::date AND ${inProjects}`;
  if (condition.kind === 'content' && isInFills(condition.key)) {
    const { key, values } = condition;
    return sql`
      SELECT project_id, event_id FROM internal.event_blocks, LATERAL (SELECT unnest(event_ids) AS event_id, unnest(fills) AS own) e
      WHERE ${isNear} AND ${issueId ? sql`issue_id = ${issueId}` : sql`true`} AND ${blockMayHold(key, values)}
        AND ${mayHold(sql`own`, values)}`;
  }
  if (issueId) return undefined;
  const rows = (holds: Sql): Sql =>
    sql`SELECT project_id, event_id FROM internal.event_rows WHERE received_at >= ${since} AND ${holds}`;
  const hasTemplate = (holds: Sql): Sql =>
    sql`template_id IN (SELECT id FROM internal.event_templates WHERE ${isNear} AND ${holds})`;
  if (condition.kind === 'field' && condition.field === 'platform')
    return rows(matches(sql`platform`, condition.values));
  if (condition.kind === 'unhandled') return rows(hasTemplate(MAY_BE_UNHANDLED));
  if (condition.kind === 'text') {
    // Several words may reach from the title into the culprit.
    const mayHave = (text: Sql): Sql => contains(text, [longest(condition.text.join(' ').split(' '))]);
    const inCulprit = sql`issue_id IN (SELECT id FROM issues WHERE ${mayHave(sql`culprit`)})`;
    return rows(anyOf([mayHave(sql`title`), inCulprit, hasTemplate(IS_CHAIN)]));
  }
  return condition.kind === 'content' ? rows(hasTemplate(mayHold(sql`template`, condition.values, '%%'))) : undefined;
}
