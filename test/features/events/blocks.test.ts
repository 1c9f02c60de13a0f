import { text as readText } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { countTags, insertEvents, rewriteBlocks } from '../../../src/features/events/index.ts';
import { listEvents } from '../../../src/features/events/operations.ts';
import { exportEvents } from '../../../src/features/export/operations.ts';
import { addTagKeys } from '../../../src/features/issues/index.ts';
import { mergeIssues } from '../../../src/features/issues/operations/merge.ts';
import { searchIssues } from '../../../src/features/issues/operations/search.ts';
import { deleteIssues } from '../../../src/features/issues/operations/triage.ts';
import { withProjectLock } from '../../../src/platform/db/locks.ts';
import { startErrata } from '../../support/errata.ts';
import { errorEvent, newId } from '../../support/events.ts';

let errata;
beforeAll(async () => {
  errata = await startErrata();
});
afterAll(() => errata.stop());

const column = async (text, values) => (await errata.query(text, values)).map((row) => Object.values(row)[0]);
const blocksOf = ({ projectId }) =>
  errata.query(
    'SELECT *, extract(epoch FROM day)::bigint * 1000 AS ms FROM internal.event_blocks WHERE project_id = $1',
    [projectId],
  );
const holds = async (project, text) => JSON.stringify(await blocksOf(project)).includes(text);

async function rewrite(project, { count }) {
  const blocks = await blocksOf(project);
  await withProjectLock(errata.db, project.projectId, (tx) =>
    rewriteBlocks(
      tx,
      project.projectId,
      blocks[0].ms,
      blocks,
      count ? (events) => countTags(tx, events, 1) : undefined,
    ),
  );
}

/** All that the public views say of a project. */
const contents = ({ projectId }) =>
  Promise.all(
    [
      'events WHERE project_id = $1',
      'event_tags WHERE project_id = $1',
      'event_mappings WHERE project_id = $1',
      'issue_tags WHERE issue_id IN (SELECT id FROM issues WHERE project_id = $1)',
      'sentry_messagefiltervalue WHERE project_id = $1',
      'sentry_filterkey WHERE project_id = $1',
    ].map((rows) => column(`SELECT to_json(r)::text FROM (SELECT * FROM ${rows}) r ORDER BY 1`, [projectId])),
  );

const ODD = 'a "quoted\\ 50%_ \x1e\x1f ü 😀';

describe.each([
  ['not counted', false],
  ['counted', true],
])('in blocks that are %s', (_, count) => {
  let project;
  const key = `order_${count}`;
  const events = Array.from({ length: 40 }, (_, n) =>
    errorEvent(n < 36 ? 'Many' : 'Few', {
      user: { ip_address: `192.0.2.${n}` },
      extra: { note: `${ODD} ${n}`, padding: 'x'.repeat(n === 20 ? 8000 : 2000) },
      breadcrumbs: [{ data: { trace_id: 'd'.repeat(32) } }],
      contexts: {
        trace: { span_id: 'e'.repeat(16), trace_id: { 37: 3712345678, 38: 'job-38' }[n] ?? `${n}`.padEnd(32, 'f') },
      },
      tags: { [key]: `o-${n}-`, parity: n % 2, ...(n % 10 === 9 && { constructor: ODD, [`only_${n}`]: 'yes' }) },
    }),
  );
  const issueOf = async (n) =>
    (await column('SELECT issue_id FROM events WHERE event_id = $1', [events[n].event_id]))[0];
  beforeAll(async () => {
    project = await errata.project();
    for (const event of events) await project.store(event);
  });

  test('packing changes nothing that can be read', async () => {
    const before = await contents(project);
    expect(await blocksOf(project)).toHaveLength(40);
    await rewrite(project, { count });
    expect((await blocksOf(project)).map((block) => block.counted)).toEqual([count, count, count]);
    expect(await contents(project)).toEqual(before);
    await rewrite(project, { count: false });
    expect(await contents(project)).toEqual(before);
  });

  test('events_with_tag gives what a scan gives, for every tag', async () => {
    const wrong = await errata.query(
      `SELECT key, value FROM event_tags WHERE project_id = $1 GROUP BY 1, 2
       HAVING array_agg(event_id ORDER BY event_id) <> ARRAY(
         SELECT event_id FROM events_with_tag(key, value) WHERE project_id = $1 ORDER BY 1)`,
      [project.projectId],
    );
    expect(wrong).toEqual([]);
    expect(await column("SELECT title FROM events_with_tag($1, 'o-38-')", [key])).toEqual(['FewError: Few went wrong']);
    expect(await column("SELECT id FROM events_with_tag($1, 'o-38-', now())", [key])).toEqual([]);
    expect(await column("SELECT id FROM events_with_tag('parity', 'o-1-')")).toEqual([]);
  });

  test("a CSV export and Sentry 8's list of keys have the tags that the events have", async () => {
    const { content } = await errata.operate(exportEvents, { project: project.projectId });
    const cells = (await readText(content)).match(/(?<=,")\{.*\}(?="$)/gm);
    expect(cells.map((cell) => JSON.parse(cell.replaceAll('""', '"')))).toEqual(
      await column('SELECT tags FROM events WHERE project_id = $1 ORDER BY id', [project.projectId]),
    );
    const keysOf = (query) => errata.query(`${query} WHERE project_id = $1 GROUP BY 1 ORDER BY 1`, [project.projectId]);
    expect(await keysOf('SELECT key, sum(values_seen)::bigint AS count FROM sentry_filterkey')).toEqual(
      await keysOf('SELECT key, count(DISTINCT value) FROM event_tags'),
    );
  });

  test.each([
    ['KEY:o-0-', [0]],
    ['KEY:o-35-', [0]],
    ['KEY:o-39-', [39]],
    ['KEY:*-35*', [0]],
    ['KEY:o_35-*', []],
    ['KEY:!=o-3*', [0]],
    ['!KEY:o-3*', []],
    ['!KEY:o-1*', [39]],
    ['KEY:o-35- parity:0', []],
    ['parity:o-35-', []],
    ['only_39:*', [39]],
    [`trace:${'39'.padEnd(32, 'f')}`, [39]],
    [`trace:${'39'.padEnd(31, 'f')}0`, []],
    [`trace:${'d'.repeat(32)}`, []],
    ['trace:35ffffff*', [0]],
    ['trace:job-38', [39]],
    ['trace:37123456*', [39]],
    ['user.ip:192.0.2.3', [0]],
    ['user.ip:*.38', [39]],
    ['user.ip:192.0.2.40', []],
    ['has:user.ip KEY:o-39-', [39]],
    ['error.value:"Few went wrong"', [39]],
    ['error.value:*any*', [0]],
  ])('the search %s finds its issues', async (query, found) => {
    const { issues } = await errata.operate(searchIssues, {
      query: query.replaceAll('KEY', key),
      projects: [project.projectId],
    });
    expect(issues.map((issue) => issue.id)).toEqual(await Promise.all(found.map(issueOf)));
  });

  test('an event whose row is deleted leaves its block, and its neighbours stay whole', async () => {
    const data = () =>
      column('SELECT data::text || tags FROM events WHERE project_id = $1 ORDER BY id', [project.projectId]);
    await errata.query('DELETE FROM internal.event_rows WHERE event_id = ANY($1)', [
      [events[0].event_id, events[20].event_id],
    ]);
    const before = await data();
    expect(await holds(project, 'o-20-')).toBe(true);
    await rewrite(project, { count: false });
    expect(await holds(project, 'o-20-')).toBe(false);
    expect(await data()).toEqual(before);
  });

  test('a merge moves the blocks, and a deletion removes them', async () => {
    const [into, other] = [await issueOf(1), await issueOf(39)];
    await errata.operate(mergeIssues, { issues: [other], into });
    const [moved] = (await errata.operate(listEvents, { issue: into, query: `${key}:o-39-` })).events;
    expect(moved).toMatchObject({ tags: { only_39: 'yes' }, data: { extra: { note: `${ODD} 39` } } });
    await errata.operate(deleteIssues, { issues: [into] });
    expect(await blocksOf(project)).toEqual([]);
  });
});

test('sampling takes the content of a replaced event out of a shared block, and leaves its tags', async () => {
  const project = await errata.project({ 'max-events-per-issue': '2' });
  const event = (n) => errorEvent('Capped', { extra: { note: `content-${n}` }, tags: { n } });
  for (const n of [1, 2]) await project.store(event(n));
  await rewrite(project, { count: true });
  expect(await holds(project, 'content-2')).toBe(true);
  const { issue_id } = await project.store(event(3));
  await rewrite(project, { count: true });
  expect(await holds(project, 'content-2')).toBe(false);
  expect(await column("SELECT data#>>'{extra,note}' FROM events WHERE issue_id = $1 ORDER BY id", [issue_id])).toEqual([
    'content-1',
    'content-3',
  ]);
  expect(await column("SELECT value FROM issue_tags WHERE issue_id = $1 AND key = 'n' ORDER BY 1", [issue_id])).toEqual(
    ['1', '2', '3'],
  );
});

test('a rare text of an exception is found however it is written, and leaves its block when it is sampled out', async () => {
  const project = await errata.project({ 'max-events-per-issue': '202' });
  const long = `long ${'text '.repeat(1000)}`;
  const event = (value) => {
    const sent = errorEvent('Rare', { extra: { padding: 'x'.repeat(2000) } });
    sent.exception.values[0].value = value;
    return sent;
  };
  const { issue_id: issue } = await project.store(event(ODD));
  await project.store(event(long));
  await Promise.all(Array.from({ length: 199 }, () => project.store(event('common'))));
  await project.store(event('soon gone'));
  for (const scope of [{ issue }, { projects: [project.projectId] }]) {
    const found = async (query) => (await errata.operate(listEvents, { ...scope, query })).events.length;
    expect(await found('error.value:"*\\"quoted\\\\ 50%_ *ü 😀"')).toBe(1);
    expect(await found('error.value:long*')).toBe(1);
    expect(await found('error.value:*never*')).toBe(0);
  }
  expect(await holds(project, 'soon gone')).toBe(true);
  await project.store(event('common'));
  expect(await holds(project, 'soon gone')).toBe(false);
});

/** Adds events like the first to a new project's issue. `fieldsOf` gives the times and tags of each. */
async function largeIssue(count, fieldsOf) {
  const project = await errata.project();
  const { issue_id: issue, received_at } = await project.store(errorEvent('Large'));
  const [{ template_id, fills }] = await errata.query(
    'SELECT template_id, fills[1] FROM internal.event_rows JOIN internal.event_blocks USING (issue_id) WHERE issue_id = $1',
    [issue],
  );
  const rows = Array.from({ length: count }, (_, n) => ({
    id: 1e9 + n,
    eventId: newId(),
    issueId: issue,
    level: 'error',
    platform: 'python',
    title: 'Large',
    templateId: template_id.replaceAll('-', ''),
    fills,
    ...fieldsOf(n, received_at.getTime()),
  }));
  await withProjectLock(errata.db, project.projectId, async (tx) => {
    await addTagKeys(tx, project.projectId, Object.keys(rows[0].tags));
    await countTags(tx, rows.slice(0, 1500));
    await insertEvents(tx, project.projectId, rows);
  });
  return { project, issue, rows };
}

test('a long export has each event once and in order, however many arrived at the same moment', async () => {
  const { project, rows } = await largeIssue(21_000, (n, now) => ({
    timestamp: now,
    receivedAt: now + 1 + (n < 9000 ? (n * 7) % 5 : 2),
    tags: { n: `${n}`, parity: `${n % 2}` },
  }));
  const exported = async (query) => {
    const { content } = await errata.operate(exportEvents, { project: project.projectId, query });
    return [...(await readText(content)).matchAll(/""n"": ""(\d+)/g)].map(([, n]) => n);
  };
  const inOrder = rows.toSorted((a, b) => a.receivedAt - b.receivedAt).map(({ tags }) => tags.n);
  expect(await exported('')).toEqual(inOrder);
  expect(await exported('error.type:LargeError')).toEqual(inOrder);
  await project.store(errorEvent('Late', { tags: { n: '21000' } }));
  expect(await exported('!error.type:LateError')).toEqual(inOrder);
  expect(await exported('!error.type:LargeError')).toEqual(['21000']);
  expect(await exported('!parity:0 has:parity')).toEqual(inOrder.filter((n) => n % 2 === 1));
});

test("a large issue's events are found by tag past the leading ones", async () => {
  const { issue } = await largeIssue(2500, (n, now) => ({
    timestamp: now + 1 + Math.floor(n / 3),
    receivedAt: now,
    tags: { n: `${n}`, thousandth: `${n % 1000}`, parity: `${n % 2}` },
  }));
  const found = async (query, options) =>
    (await errata.operate(listEvents, { issue, query, ...options })).events.map(({ tags }) => Number(tags.n));
  expect(await found('thousandth:3')).toEqual([2003, 1003, 3]);
  expect(await found('thousandth:499', { order: 'asc', offset: 1 })).toEqual([1499, 2499]);
  expect(await found('n:*499 !thousandth:3')).toEqual([2499, 1499, 499]);
  expect(await found('parity:1', { limit: 2, offset: 1100 })).toEqual([299, 297]);
  expect(await found('parity:1 !n:2497', { limit: 2 })).toEqual([2499, 2495]);
  expect(await found('n:none')).toEqual([]);
});
