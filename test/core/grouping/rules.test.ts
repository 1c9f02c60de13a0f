import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseFingerprintRules } from '../../../src/core/grouping/rules.ts';
import { UserError } from '../../../src/platform/base/errors.ts';
import { at, group, raised, thrown } from './events.ts';

const event = {
  ...raised(
    'node',
    thrown([], { type: 'SocketError', value: 'said "bye"' }),
    thrown(
      [
        at('/srv/lib/db/pool.js', 'acquire', { module: 'db:pool', package: '/opt/libdb.so' }),
        at('/srv/node_modules/pg/client.js', 'connect'),
      ],
      { type: 'TimeoutError', value: 'gave up after 5 tries' },
    ),
  ),
  logger: 'shop.db',
  release: 'shop@1.2',
  sdk: { name: 'sentry.javascript.node' },
  tags: { region: 'eu-1', 'a:b': 'c' },
};
const firstHash = (rules) => group(event, rules).hashes[0];

test.each([
  ['error.type:Timeout*', true],
  ['type:Timeout', false],
  ['type:SocketError value:"said \\"bye\\""', true],
  ['type:SocketError error.value:gave*', false],
  ['message:"*AFTER ? tries"', true],
  ['logger:shop.* level:error release:shop@1.*', true],
  ['!logger:shop.*', false],
  ['!tags.missing:*', true],
  ['tags.constructor:*', false],
  ['tags.region:eu-* "tags.a:b":c', true],
  ['family:native,javascript sdk:sentry.javascript.node', true],
  ['family:native', false],
  ['stack.function:acquire app:yes stack.module:db:*', true],
  ['function:connect app:yes', false],
  ['stack.abs_path:**/db/*.js', true],
  ['path:/srv/**/pool.js', true],
  ['path:/srv/*/pool.js', false],
  ['path:/srv/**.js', true],
  ['stack.package:**/libdb.so', true],
])('%s matches: %s', (matchers, matches) => {
  expect(firstHash(`${matchers} -> x`).source).toBe(matches ? 'rule' : 'app');
});

test.each([
  ['a, b c', ['a', 'b', 'c']],
  ['"a, b" # why', ['a, b']],
  ['{{ type }},{{stack.function}} {{ message }}', ['TimeoutError', 'acquire', 'gave up after <number> tries']],
  ['{{ tags.region }} {{ tags.x }} {{ transaction }}', ['eu-1', '<no-value-for-tag-x>', '<no-transaction>']],
])('the fingerprint %s', (fingerprint, values) => {
  expect(firstHash(`level:error -> ${fingerprint}`).parts).toEqual(values.map((value) => `fingerprint: ${value}`));
});

test('the first matching rule beats the fingerprint and sets the title, in a file saved on Windows', () => {
  const rules =
    '\ufeff# db\r\n\r\nlevel:info -> a\r\n\tlevel:error -> b title="Down in {{ tags.region }}"\r\nlevel:* -> c\r\n';
  expect(group({ ...event, fingerprint: ['own'] }, rules)).toMatchObject({
    title: 'Down in eu-1',
    hashes: [{ parts: ['fingerprint: b'] }],
  });
});

test('{{ default }} refines the default hash', () => {
  expect(firstHash('level:error -> {{ default }} x').parts).toEqual([...firstHash('').parts, 'fingerprint: x']);
});

test.each([
  ['colour:red -> x', 'unknown matcher "colour"'],
  ['type:A', '" -> "'],
  ['message:two words -> x', 'quote a value that has spaces'],
  ['-> x', 'expected a matcher'],
  ['type:A ->', 'no fingerprint'],
  ['type:"A -> x', 'not closed'],
  ["message:'a b' -> x", 'straight double quotes'],
  ['type:A -> “a b”', 'straight double quotes'],
  ['type:A -> {{ typo }}', 'unknown variable {{ typo }}'],
  ['type:A -> x title="{{ typo }}"', 'unknown variable {{ typo }}'],
  ['type:A -> {{ type', 'expected a word'],
  ['type:A -> x name="y"', 'unknown attribute "name"'],
  ['type:A -> x title=y', 'needs double quotes'],
  ['type:A -> x type:B -> y', 'one rule on each line'],
  ['app:maybe -> x', 'yes or no'],
  ['family:python -> x', 'family takes'],
])('refuses %s', (rule, cause) => {
  const parse = () => parseFingerprintRules(`# first\n${rule}`);
  expect(parse).toThrow(UserError);
  expect(parse).toThrow('line 2');
  expect(parse).toThrow(cause);
});

test.each([
  [`type:${'a'.repeat(1000)} -> x`, 'at most 1000 characters'],
  ['type:a -> x\n'.repeat(201), 'at most 200 rules'],
  ['#'.repeat(100_001), 'at most 100000 characters'],
])('refuses too much text %#', (text, cause) => {
  expect(() => parseFingerprintRules(text)).toThrow(cause);
});

test('any text gives rules that run, or an error with its line', () => {
  const piece = fc.oneof(
    fc.constantFrom(
      'type:',
      'path:',
      '!',
      '"',
      '\\',
      '*',
      '**/',
      '[',
      ' ',
      '->',
      ',',
      '{{',
      '}}',
      '{{ default }}',
      'title=',
      '#',
      '\n',
    ),
    fc.string({ unit: 'binary', maxLength: 3 }),
  );
  const noise = fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join(''));
  const key = fc.constantFrom('', 'type:', '!path:', 'message:*');
  const outcomes = { ran: 0, refused: 0 };
  fc.assert(
    fc.property(key, noise, noise, (matcher, pattern, fingerprint) => {
      try {
        group(event, `${matcher}${pattern} -> ${fingerprint}`);
        outcomes.ran++;
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
        expect(error.message).toMatch(/line \d+: /);
        outcomes.refused++;
      }
    }),
    { seed: 7, numRuns: 2000 },
  );
  expect(Math.min(outcomes.ran, outcomes.refused)).toBeGreaterThan(100);
});
