import { UserError } from '../../platform/base/errors.ts';
import { parseChoice, parseTime, parseWholeNumber, reading } from '../../platform/base/values.ts';
import { LEVELS } from '../event/types.ts';

type Comparison = '<' | '<=' | '=' | '>=' | '>';

export type Condition =
  | { kind: 'text'; text: string }
  | { kind: 'is'; state: (typeof STATES)[number] }
  | {
      kind: 'field';
      field: 'level' | 'platform' | 'project' | 'release' | 'environment' | 'first_release';
      value: string;
    }
  | { kind: 'time'; field: 'first_seen' | 'last_seen'; comparison: Comparison; value: Date }
  | { kind: 'count'; field: 'times_seen' | 'users_seen'; comparison: Comparison; value: number }
  | { kind: 'tag'; key: string; value: string };

export type Term = Condition & { negated: boolean };

const MAX_LENGTH = 2000;
const MAX_TERMS = 30;
const STATES = ['unresolved', 'resolved', 'ignored', 'regressed'] as const;
const OPERATORS =
  'is, level, release, first-release, environment, platform, project, age, last-seen, times-seen, users-seen';
/** Sentry's operators that have no meaning here. Read as tags, they would quietly match nothing. */
const UNSUPPORTED =
  /^(assigned|assigned_or_suggested|bookmarks|subscribed|has|user\.ip|sort|issue\..*|event\..*|error\..*|stack\..*)$/;

/** An optional `!`, an optional key, then a quoted or a bare value. A bare one may hold colons. */
const TOKEN =
  /(!)?(?:(tags\[[\w.:-]+\]|sentry:\w+|[a-z_][\w.-]*):(?![:/]{2}|:|\s|$))?(?:"((?:[^"\\]|\\.)*)("?)|(\S+))/gi;

function splitComparison(value: string): [Comparison | undefined, string] {
  const comparison = /^(?:[<>]=?|=)/.exec(value)?.[0] as Comparison | undefined;
  return [comparison, value.slice(comparison?.length ?? 0)];
}

/** `-24h` is within the last day and `+24h` is before it. A date takes a comparison. */
function timeCondition(field: 'first_seen' | 'last_seen', value: string): Condition {
  const [comparison, date] = splitComparison(value);
  if (comparison && comparison !== '=' && /^\d{4}-/.test(date)) {
    return { kind: 'time', field, comparison, value: parseTime(date, 'ago') };
  }
  if (!/^[+-]\d+[a-z]$/i.test(value)) throw new UserError(`"${value}" is not an age such as -24h, +7d or >2027-03-01`);
  return { kind: 'time', field, comparison: value[0] === '-' ? '>=' : '<', value: parseTime(value.slice(1), 'ago') };
}

function countCondition(field: 'times_seen' | 'users_seen', value: string): Condition {
  const [comparison = '=', count] = splitComparison(value);
  return { kind: 'count', field, comparison, value: parseWholeNumber(count) };
}

function conditionOf(key: string, value: string): Condition {
  const operator = key.toLowerCase().replace(/^sentry:(?=release)|[-_]/g, '');
  switch (operator) {
    case 'is':
      return { kind: 'is', state: parseChoice(value.replace(/^(archived|muted)$/, 'ignored'), STATES) };
    case 'level':
      return { kind: 'field', field: operator, value: parseChoice(value, LEVELS) };
    case 'release':
    case 'environment':
    case 'platform':
    case 'project':
      return { kind: 'field', field: operator, value };
    case 'firstrelease':
      return { kind: 'field', field: 'first_release', value };
    case 'age':
    case 'firstseen':
      return timeCondition('first_seen', value);
    case 'lastseen':
      return timeCondition('last_seen', value);
    case 'timesseen':
      return countCondition('times_seen', value);
    case 'usersseen':
      return countCondition('users_seen', value);
    case 'message':
      return { kind: 'text', text: value };
    case 'user.id':
      return { kind: 'tag', key: 'sentry:user', value: `id:${value}` };
    case 'user':
    case 'dist':
      return { kind: 'tag', key: `sentry:${operator}`, value };
  }
  if (UNSUPPORTED.test(key)) throw new UserError(`unknown operator. Use ${OPERATORS}, or tags[${key}] for a tag`);
  return { kind: 'tag', key: key.replace(/^tags\[(.*)\]$/i, '$1'), value };
}

/** Every term must hold. Throws a `UserError` that names the term it cannot read. */
export function parseSearch(query: string): Term[] {
  if (query.length > MAX_LENGTH) throw new UserError(`A search has at most ${MAX_LENGTH} characters`);
  const typed = query.replaceAll('\0', '').toWellFormed().replace(/[“”]/g, '"');
  const terms = [...typed.matchAll(TOKEN)].map(([token, not, key, quoted, closingQuote, bare]): Term => {
    if (quoted !== undefined && !closingQuote) throw new UserError(`${token}: the quote is never closed`);
    if (!key && (bare === 'OR' || bare === 'AND')) {
      throw new UserError(`${bare}: unknown operator. Every term must hold; put the word in quotes to search for it`);
    }
    const value = bare ?? quoted?.replace(/\\(.)/g, '$1') ?? '';
    const condition: Condition = key ? reading(key, () => conditionOf(key, value)) : { kind: 'text', text: value };
    return { ...condition, negated: Boolean(not) };
  });
  if (terms.length > MAX_TERMS) throw new UserError(`A search has at most ${MAX_TERMS} terms`);
  return terms;
}

export const describeUnknownTags = (keys: string[]): string =>
  `Unknown operator ${keys.join(', ')}: no event has such a tag. The operators are ${OPERATORS}.`;
