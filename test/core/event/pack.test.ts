import { expect, test } from 'vitest';
import { normalizeEvent } from '../../../src/core/event/normalize.ts';
import { formatString, joinStored, packEvent, parseTemplate, unpackEvent } from '../../../src/core/event/pack.ts';

const eventWith = (breadcrumbs) =>
  normalizeEvent({ exception: { type: 'E', value: 'v' }, breadcrumbs }, { receivedAt: 1e12, eventId: 'a'.repeat(32) });
const CRUMBS = [{ message: 'opened the cart', data: { items: 3 } }, { category: 'click' }];

test('breadcrumbs come back from the queue and from the database', () => {
  const { template, fills } = packEvent(eventWith(CRUMBS));
  expect(unpackEvent(parseTemplate(template), fills, true)).toEqual(eventWith(CRUMBS));
  expect(JSON.parse(joinStored(`${formatString(template)}`, `${fills}`))).toEqual(eventWith(CRUMBS));
});

test('events with other breadcrumbs share a template', () => {
  expect(packEvent(eventWith(CRUMBS.slice(1))).template).toEqual(packEvent(eventWith(CRUMBS)).template);
});

test('an event is grouped without parsing its breadcrumbs', () => {
  const { template, fills } = packEvent(eventWith(CRUMBS));
  const spoiled = Buffer.from(`${fills}`.replace('"opened the cart"', 'not JSON'));
  expect(() => unpackEvent(parseTemplate(template), spoiled, true)).toThrow('not valid JSON');
  expect(unpackEvent(parseTemplate(template), spoiled, false).exception).toEqual(eventWith(CRUMBS).exception);
});

test("breadcrumbs that lie among an event's own fields are kept", () => {
  const fills = Buffer.from(JSON.stringify({ level: 'error', breadcrumbs: { values: CRUMBS } }));
  expect(unpackEvent({}, fills, true).breadcrumbs).toEqual({ values: CRUMBS });
});
