import { expect, test } from 'vitest';
import { findFixedShortIds, findShortIds, shortId } from '../../../src/core/grouping/short-id.ts';

test.each([
  ['web', 1, 'WEB-1'],
  ['web', 42, 'WEB-1A'],
  ['my-api', 1023, 'MY-API-ZZ'],
  ['web', 18, 'WEB-J'],
])('issue of %s number %i is %s', (slug, counter, id) => {
  expect(shortId(slug, counter)).toBe(id);
});

test('finds each id once, in any case', () => {
  expect(findShortIds('See web-1a (WEB-1A), /issues/my-api-2. Not WEB-0, roll-out or -3.')).toEqual([
    'WEB-1A',
    'MY-API-2',
  ]);
});

test.each([
  ['Fixes WEB-1', ['WEB-1']],
  ['closed: web-1, my-api-2, and WEB-3 & `WEB-4`', ['WEB-1', 'MY-API-2', 'WEB-3', 'WEB-4']],
  ['Resolves WEB-1,\nWEB-2. WEB-3 remains', ['WEB-1', 'WEB-2']],
  ['fix WEB-1 and mention WEB-2, resolve WEB-3', ['WEB-1', 'WEB-3']],
  ['Fixed WEB-1\nWEB-2 is next', ['WEB-1']],
  ['prefixes WEB-1, fix for WEB-2', []],
])('%j fixes %j', (text, ids) => {
  expect(findFixedShortIds(text)).toEqual(ids);
});
