import { expect, test } from 'vitest';
import { normalizeEvent } from '../../../src/core/event/normalize.ts';
import { readClientReport, readUserReport, securityReports } from '../../../src/core/protocol/reports.ts';
import { refusalOf } from './helpers.ts';

const [ID, OTHER] = ['a'.repeat(32), 'b'.repeat(32)];
const [page, blocked] = ['https://a.test/cart', 'https://b.test/x.js'];

test.each([
  [{ 'csp-report': { 'document-uri': page, 'blocked-uri': blocked, 'violated-directive': "script-src 'self'" } }],
  [[{ type: 'csp-violation', body: { documentURL: page, blockedURL: blocked, effectiveDirective: 'script-src' } }]],
])('a CSP report becomes an event', (body) => {
  expect(normalizeEvent(securityReports(body, { release: '1.0' })[0], { receivedAt: 1 })).toMatchObject({
    logger: 'csp',
    release: '1.0',
    request: { url: page },
    csp: { effective_directive: 'script-src', blocked_uri: blocked, document_uri: page },
  });
});

test('other reports are passed over, and what is no report is refused', () => {
  expect(securityReports([{ type: 'deprecation' }, { 'expect-ct-report': {} }], {})).toEqual([undefined, undefined]);
  expect(refusalOf(() => securityReports({ hello: 1 }, {}))).toBe('400 bad_report');
});

test('a client report counts errors under known reasons', () => {
  const discarded_events = [
    { category: 'error', reason: 'before_send', quantity: 2 },
    { category: 'default', reason: 'before_send', quantity: 1 },
    { category: 'error', reason: 'invented', quantity: 1e15 },
    { category: 'error', reason: 'sample_rate', quantity: -1 },
    { category: 'span', reason: 'sample_rate', quantity: 9 },
    null,
  ];
  expect(readClientReport({ discarded_events })).toEqual([
    { reason: 'before_send', quantity: 3 },
    { reason: 'other', quantity: 1_000_000 },
  ]);
});

test('user reports and feedback share one shape', () => {
  expect(readUserReport({ name: 'Ann', comments: ' paid twice ' }, ID)).toEqual({
    id: ID,
    eventId: ID,
    name: 'Ann',
    comments: 'paid twice',
  });
  const feedback = { message: 'slow', contact_email: 'a@a.test', associated_event_id: OTHER };
  expect(readUserReport({ event_id: ID, contexts: { feedback } })).toEqual({
    id: ID,
    eventId: OTHER,
    email: 'a@a.test',
    comments: 'slow',
  });
  expect(refusalOf(() => readUserReport({ comments: 'x' }))).toBe('400 bad_event_id');
  expect(refusalOf(() => readUserReport({ event_id: ID, comments: ' ' }))).toBe('400 bad_report');
});
