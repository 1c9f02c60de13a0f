import { UserError } from '../../platform/base/errors.ts';
import { addCondition, type Conditions } from './matchers.ts';
import { isVariable, VARIABLE_IN_TEXT, variableName } from './variables.ts';

export interface FingerprintRule {
  conditions: Conditions;
  fingerprint: string[];
  title?: string;
}

const MAX_TEXT_LENGTH = 100_000;
const MAX_RULE_LENGTH = 1000;
const MAX_RULES = 200;

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const MATCHER = new RegExp(String.raw`^(!?)([\w.-]+|"[\w.:-]+"):(${QUOTED}|[^\s"]\S*)\s*`);
const ATTRIBUTE = new RegExp(String.raw`^([\w.-]+)=(${QUOTED})[\s,]*`);
const VALUE = new RegExp(String.raw`^(${QUOTED}|\{\{[^{}]*\}\}|[^\s{,"]+)(?:[\s,]+|$)`);
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

function unquote(text: string): string {
  if (!text.startsWith('"')) return text;
  return text.slice(1, -1).replace(/\\(["\\nrt])/g, (_, escaped: string) => ESCAPES[escaped] ?? escaped);
}

function syntaxError(expected: string, rest: string): UserError {
  const quotes = rest.replace(/\\./g, '').split('"').length - 1;
  if (quotes % 2) return new UserError('a double quote is not closed');
  const found = rest ? JSON.stringify(rest.slice(0, 40)) : 'the end of the line';
  return new UserError(`expected ${expected} but found ${found}`);
}

/** Quotes of another kind would silently become part of the pattern. */
function refuseOtherQuotes(token: string, rest: string): void {
  if (/^[“”„‘]/.test(token) || (token.startsWith("'") && rest.includes("'", 1))) {
    throw new UserError(`only straight double quotes can enclose a value, near ${JSON.stringify(token)}`);
  }
}

function checkVariable(name: string | undefined): void {
  if (name !== undefined && !isVariable(name)) throw new UserError(`unknown variable {{ ${name} }}`);
}

/** Reads up to the arrow, and returns what follows it. */
function parseConditions(line: string, conditions: Conditions): string {
  let rest = line;
  do {
    const [matched, negation, key = '', pattern = ''] = MATCHER.exec(rest) ?? [];
    if (!matched) {
      const first = 'a matcher such as error.type:Timeout*';
      throw syntaxError(rest === line ? first : 'another matcher or " -> " (quote a value that has spaces)', rest);
    }
    refuseOtherQuotes(pattern, rest.slice(rest.indexOf(pattern)));
    addCondition(conditions, unquote(key), unquote(pattern), negation === '!');
    rest = rest.slice(matched.length);
  } while (!rest.startsWith('->'));
  return rest.slice(2).trimStart();
}

function parseRule(line: string): FingerprintRule {
  if (line.length > MAX_RULE_LENGTH) throw new UserError(`a rule may have at most ${MAX_RULE_LENGTH} characters`);
  const rule: FingerprintRule = { conditions: { event: [], exception: [], frame: [] }, fingerprint: [] };
  let rest = parseConditions(line, rule.conditions);
  while (rest && !/^#(?:\s|$)/.test(rest)) {
    const [attribute, key, text = ''] = ATTRIBUTE.exec(rest) ?? [];
    if (attribute) {
      if (key !== 'title') throw new UserError(`unknown attribute "${key}"; only title="..." exists`);
      rule.title = unquote(text);
      for (const [, name] of rule.title.matchAll(VARIABLE_IN_TEXT)) checkVariable(name);
      rest = rest.slice(attribute.length);
      continue;
    }
    const [matched, value = ''] = VALUE.exec(rest) ?? [];
    if (!matched) throw syntaxError('a word, a quoted text or a {{ variable }}', rest);
    if (value === '->') throw new UserError('a second "->"; write one rule on each line');
    if (value.startsWith('title=')) throw new UserError('the title needs double quotes: title="..."');
    refuseOtherQuotes(value, rest);
    const name = variableName(unquote(value));
    if (value.startsWith('{{') && !name) throw syntaxError('one name between {{ and }}', rest);
    if (name !== 'default') checkVariable(name);
    rule.fingerprint.push(unquote(value));
    rest = rest.slice(matched.length);
  }
  if (rule.fingerprint.length === 0) throw new UserError('no fingerprint follows "->"');
  return rule;
}

/** Parses rules in Sentry's syntax, one on each line: `error.type:Timeout* -> timeouts`. */
export function parseFingerprintRules(text: string): FingerprintRule[] {
  if (text.length > MAX_TEXT_LENGTH) {
    throw new UserError(`Fingerprint rules may have at most ${MAX_TEXT_LENGTH} characters in all.`);
  }
  const rules: FingerprintRule[] = [];
  for (const [index, untrimmed] of text.split(/\r\n?|\n/).entries()) {
    const line = untrimmed.trim();
    if (!line || line.startsWith('#')) continue;
    try {
      if (rules.length === MAX_RULES) throw new UserError(`a project may have at most ${MAX_RULES} rules`);
      rules.push(parseRule(line));
    } catch (error) {
      throw error instanceof UserError
        ? new UserError(`Fingerprint rule on line ${index + 1}: ${error.message}`)
        : error;
    }
  }
  return rules;
}
