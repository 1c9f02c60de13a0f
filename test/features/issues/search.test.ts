import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { searchIssues } from '../../../src/features/issues/operations/search.ts';
import { changeStatus } from '../../../src/features/issues/operations/triage.ts';
import { UserError } from '../../../src/platform/base/errors.ts';
import { outcomesOf } from '../../support/checks.ts';
import { startErrata } from '../../support/errata.ts';
import { errorEvent, eventEnvelope } from '../../support/events.ts';

let errata;
const rare = errorEvent('Timeout', {
  release: '1.2',
  environment: 'prod',
  tags: { region: 'us east' },
  user: { id: '5', email: 'a@b.test' },
});
beforeAll(async () => {
  errata = await startErrata();
  await errata.store(
    errorEvent('Old', { timestamp: Date.now() / 1000 - 3 * 86_400, level: 'warning', release: '1.1' }),
  );
  await errata.store(rare);
  await errata.store(errorEvent('Timeout', { release: '1.3', environment: 'staging', tags: { region: 'eu' } }));
  const { issue_id } = await errata.store(errorEvent('Percent', { transaction: '100%_done' }));
  await errata.operate(changeStatus, { issues: [issue_id], to: 'resolved' });
});
afterAll(() => errata.stop());

const search = (query, more) => errata.operate(searchIssues, { query, limit: 10, ...more });
const found = async (query, more) =>
  (await search(query, more)).issues.map((issue) => issue.title.split('Error')[0]).join(' ');

test.each([
  ['', 'Percent Timeout Old'],
  ['is:unresolved', 'Timeout Old'],
  ['!is:unresolved', 'Percent'],
  ['level:warning', 'Old'],
  ['is:unresolved level:error release:1.2 environment:prod region:eu age:-24h timeout', 'Timeout'],
  ['release:1.*', 'Timeout Old'],
  ['first-release:1.3', ''],
  ['region:"us east"', 'Timeout'],
  ['region:us* region:*u', 'Timeout'],
  ['!region:eu', 'Percent Old'],
  ['user.id:5 user.email:a@b.test sentry:user:id:5', 'Timeout'],
  ['age:+2d', 'Old'],
  ['timesSeen:>1', 'Timeout'],
  ['TimeoutError: went WRONG', 'Timeout'],
  ['“went wrong” !old', 'Percent Timeout'],
  ['%_', 'Percent'],
  ["'; DROP TABLE issues --", ''],
  ['https://shop.test Foo::Bar', ''],
  ['is:unresolved default-3', 'Percent'],
  [rare.event_id, 'Timeout'],
])('%s', async (query, expected) => {
  expect(await search(query)).toMatchObject({ total: expected.split(' ').filter(Boolean).length });
  expect(await found(query)).toBe(expected);
  expect((await search(query)).notice).toBeUndefined();
});

test('sorting and paging', async () => {
  expect(await found('', { sort: 'count', limit: 1 })).toBe('Timeout');
  expect(await found('', { sort: 'score', limit: 1 })).toBe('Timeout');
  expect(await found('', { sort: 'first-seen', offset: 2 })).toBe('Old');
});

test.each([
  ['is:open', /is: "open" is not one of unresolved/],
  ['age:yesterday', /age: "yesterday" is not an age/],
  ['assigned:me', /assigned: unknown operator/],
  ['lastSeen:>0000-01-01', /is not a time/],
  ['a OR b', /OR: unknown operator/],
  ['"never closed', /never closed/],
])('%s is refused with its cause', async (query, cause) => {
  await expect(search(query)).rejects.toThrow(cause);
});

test('a key that is neither an operator nor a tag gets a message', async () => {
  expect(await search('levle:error')).toMatchObject({
    issues: [],
    notice: expect.stringContaining('Unknown operator levle'),
  });
});

test('any text is a search or a message, never a fault', async () => {
  const pieces = fc.constantFrom(
    'is:',
    'age:',
    'lastSeen:>',
    'times-seen:',
    'tags[',
    'sentry:',
    ']',
    '"',
    '\\',
    '!',
    ':',
    ' ',
    '*',
    '-',
    '9',
    'h',
    '2027-02-30',
    '0000-01-01',
    '\0',
    '\ud800',
  );
  const queries = fc
    .array(fc.oneof(pieces, fc.string({ maxLength: 4 })), { maxLength: 8 })
    .map((parts) => parts.join(''));
  const holds = (query) =>
    search(query).then(
      () => true,
      (error) => error instanceof UserError,
    );
  await fc.assert(fc.asyncProperty(queries, holds), {
    seed: 7,
    numRuns: 500,
    examples: [['lastSeen:>0000-01-01'], ['age:-9999999w']],
  });
});

test('among thousands of issues, common and rare tags page alike', async () => {
  const project = await errata.project();
  const now = Date.now() / 1000;
  const tagsOf = (n) => ({ half: n % 2, rare: n % 800 });
  for (let start = 0; start < 1700; start += 100) {
    const numbers = Array.from({ length: 100 }, (_, n) => start + n);
    const events = numbers.map((n) =>
      errorEvent('Many', { fingerprint: [`${n}`], timestamp: now - n, transaction: `${n}`, tags: tagsOf(n) }),
    );
    await Promise.all(events.map((event) => project.post(eventEnvelope(event))));
  }
  await outcomesOf(errata, project.projectId, 1700);
  const page = async (query, offset) => {
    const { issues, total, atLeast = false } = await search(query, { projects: [project.projectId], limit: 3, offset });
    return [issues.map((issue) => issue.culprit).join(' '), total, atLeast];
  };
  expect(await page('half:1', 0)).toEqual(['1 3 5', 750, true]);
  expect(await page('half:1', 749)).toEqual(['1499 1501 1503', 850, false]);
  expect(await page('rare:7 !half:0', 0)).toEqual(['7 807 1607', 3, false]);
});
