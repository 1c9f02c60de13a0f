import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { insertIssues, loadIssues, reserveIssueIds } from '../../../src/features/issues/index.ts';
import { clientWithToken } from '../../support/api-client.ts';
import { startErrata } from '../../support/errata.ts';
import { errorEvent } from '../../support/events.ts';
import { waitFor } from '../../support/wait.ts';

let errata, api, project, base;
beforeAll(async () => {
  errata = await startErrata({ env: { ERRATA_PUBLIC_URL: 'https://tools.example.com/errata' } });
  api = await clientWithToken(errata);
});
afterAll(() => errata.stop());
beforeEach(async () => {
  project = await errata.project();
  base = `/projects/default/${project.slug}`;
});

const secondsAgo = (seconds) => Date.now() / 1000 - seconds;
const idsOf = (list) => list.map(({ id }) => Number(id));
async function issues(...bugs) {
  const ids = [];
  for (const bug of bugs) ids.push((await project.store(errorEvent(bug))).issue_id);
  return ids;
}

describe('reading issues', () => {
  test("an issue has Sentry's shape, by id and by short id", async () => {
    const [id] = await issues('a');
    await project.store(errorEvent('a', { release: '1.0', user: { id: '7' } }));
    const issue = await api.read(`/organizations/default/issues/${id}/`);
    expect(issue).toMatchObject({
      id: String(id),
      count: '2',
      userCount: 1,
      status: 'unresolved',
      permalink: `https://tools.example.com/errata/issues/${id}/`,
      project: { id: String(project.projectId), slug: project.slug },
      metadata: { type: 'aError', value: 'a went wrong' },
      lastRelease: { version: '1.0' },
    });
    expect(issue.stats['24h']).toHaveLength(24);
    expect(issue.stats['24h'].reduce((sum, [, count]) => sum + count, 0)).toBe(2);
    expect(await api.read(`/organizations/default/shortids/${issue.shortId.toLowerCase()}/`)).toMatchObject({
      projectSlug: project.slug,
      group: { id: issue.id },
    });
  });

  test('lists search, filter and sort, and show unresolved issues unless asked', async () => {
    const [a, b] = await issues('a', 'b', 'a', 'b', 'a');
    const { issue_id: old } = await project.store(errorEvent('c', { environment: 'qa', timestamp: secondsAgo(7200) }));
    await api.put(`/issues/${b}/`, { status: 'resolved' });
    const list = async (query) =>
      idsOf(await api.read(`/organizations/default/issues/?project=${project.projectId}&${query}`));
    expect(await list('')).toEqual([a, old]);
    expect(await list('query=&sort=freq')).toEqual([a, b, old]);
    expect(await list('query=is:resolved')).toEqual([b]);
    expect(await list('environment=qa')).toEqual([old]);
    expect(await list('statsPeriod=1h')).toEqual([a]);
  });

  test('Link leads through every page, behind the path prefix', async () => {
    const all = await issues('a', 'b', 'c', 'd', 'e');
    const seen = [];
    for (let path = `${base}/issues/?limit=2&sort=new`; path; ) {
      const { body, headers } = await api.get(path);
      seen.push(...idsOf(body));
      expect(headers.get('x-hits')).toBe('5');
      path = /<https:\/\/tools.example.com\/errata\/api\/0([^>]+)>; rel="next"; results="true"/.exec(
        headers.get('link'),
      )?.[1];
    }
    expect(seen).toEqual(all.reverse());
  });
});

describe('changing issues', () => {
  test.each([
    [{ status: 'resolved', statusDetails: { inRelease: 'latest' } }, 'resolved', { inRelease: '2.0' }],
    [{ status: 'resolvedInNextRelease' }, 'resolved', { inNextRelease: true }],
    [{ status: 'ignored', statusDetails: { ignoreCount: 5 } }, 'ignored', { ignoreCount: 5 }],
    [{ status: 'muted', snoozeDuration: 30 }, 'ignored', { ignoreUntil: expect.any(String) }],
  ])('%j', async (update, status, statusDetails) => {
    const { issue_id } = await project.store(errorEvent('a', { release: '2.0' }));
    expect((await api.put(`/issues/${issue_id}/`, update)).body).toMatchObject({ status, statusDetails });
  });

  test('many are changed by id or by search, and only within the project', async () => {
    const [a, b, c] = await issues('a', 'b', 'c');
    const { issue_id: foreign } = await errata.store(errorEvent('a'));
    await api.put(`${base}/issues/?id=${a}&id=${b}&id=${foreign}`, { status: 'resolved' });
    expect(idsOf(await api.read(`${base}/issues/`))).toEqual([c]);
    await api.put(`${base}/issues/?status=unresolved`, { status: 'ignored' });
    expect(idsOf(await api.read(`${base}/issues/?query=is:ignored`))).toEqual([c]);
    expect((await api.read(`/issues/${foreign}/`)).status).toBe('unresolved');
    expect((await api.put(`${base}/issues/?id=${foreign}`, { status: 'resolved' })).status).toBe(204);
  });

  test('merging keeps the largest, and the old id leads to it', async () => {
    const [a, b] = await issues('a', 'b', 'b');
    const { body } = await api.put(`${base}/issues/?id=${a}&id=${b}`, { merge: 1 });
    expect(body).toEqual({ merge: { parent: String(b), children: [String(a)] } });
    expect(await api.read(`/issues/${a}/`)).toMatchObject({ id: String(b), count: '3' });
  });

  test('deleting needs ids or a search', async () => {
    const [a, b, c] = await issues('a', 'b', 'c');
    expect((await api.delete(`${base}/issues/`)).status).toBe(400);
    expect((await api.delete(`${base}/issues/?id=`)).status).toBe(204);
    expect((await api.delete(`/issues/${a}/`)).status).toBe(202);
    expect((await api.delete(`${base}/issues/?id=${b}`)).status).toBe(204);
    expect(idsOf(await api.read(`${base}/issues/`))).toEqual([c]);
  });

  test('a search that excludes by a misspelt operator changes nothing', async () => {
    const { issue_id } = await project.store(errorEvent('a', { environment: 'live' }));
    expect(await api.delete(`${base}/issues/?query=!enviroment:live`)).toMatchObject({
      status: 400,
      body: { detail: expect.stringContaining('Unknown operator enviroment') },
    });
    expect((await api.delete(`${base}/issues/?query=tags[absent]:tag`)).status).toBe(204);
    expect((await api.get(`${base}/issues/?query=absent:tag`)).status).toBe(400);
    expect(idsOf(await api.read(`${base}/issues/`))).toEqual([issue_id]);
  });

  test('deleting by an exclusion or a level spares an issue that has only some such events', async () => {
    const ago = (seconds) => Date.now() / 1000 - seconds;
    const harmless = { environment: 'staging', level: 'warning', tags: { plan: 'free' }, timestamp: ago(9) };
    await project.store(errorEvent('Both', harmless));
    const live = { environment: 'production', level: 'fatal', tags: { plan: 'gold' }, timestamp: ago(5) };
    const { issue_id } = await project.store(errorEvent('Both', live));
    for (const query of ['!environment:production', '!plan:gold', '!plan:g*', '!level:fatal', 'level:warning']) {
      await project.store(errorEvent('Harmless', harmless));
      await api.delete(`${base}/issues/?query=${query}`);
      expect(idsOf(await api.read(`${base}/issues/`)), query).toEqual([issue_id]);
    }
  });

  test('a search changes more than a thousand issues, but does not merge them', async () => {
    const [id] = await issues('a');
    const [issue] = await loadIssues(errata.db, [id]);
    const reserved = await reserveIssueIds(errata.db, project.projectId, 1000);
    const copies = reserved.map((ids) => ({ ...issue, ...ids, short_id: `COPY-${ids.id}` }));
    await errata.db.transaction((tx) => insertIssues(tx, copies));
    const path = `${base}/issues/?query=is:unresolved`;
    expect((await api.put(path, { merge: true })).body.detail).toBe('merge: at most 1000 issues at once');
    await api.put(path, { status: 'resolved' });
    expect((await api.get(`${base}/issues/?query=is:resolved`)).headers.get('x-hits')).toBe('1001');
  });

  test('a status narrows every side of a search with OR', async () => {
    const [a, b] = await issues('Left', 'Right');
    await api.put(`/issues/${b}/`, { status: 'ignored' });
    await api.put('/organizations/default/issues/?query=LeftError OR RightError&status=ignored', {
      status: 'resolved',
    });
    expect(await Promise.all([a, b].map(async (id) => (await api.read(`/issues/${id}/`)).status))).toEqual([
      'unresolved',
      'resolved',
    ]);
  });

  test('what Errata does not have is refused, and nothing changes', async () => {
    const [a] = await issues('a');
    const { status, body } = await api.put(`/issues/${a}/`, { status: 'resolved', isBookmarked: true });
    expect([status, body.detail]).toEqual([400, 'isBookmarked: Errata does not have this']);
    expect((await api.read(`/issues/${a}/`)).status).toBe('unresolved');
  });
});

describe('events', () => {
  test("an issue's events are paged, filtered and linked", async () => {
    const events = [30, 20, 10].map((age) => errorEvent('a', { timestamp: secondsAgo(age), tags: { wait: `${age}` } }));
    const [oldest, middle, latest] = events.map((event) => event.event_id);
    let path;
    for (const event of events) path = `/issues/${(await project.store(event)).issue_id}/events`;
    const list = async (query) => (await api.read(`${path}/?${query}`)).map((event) => event.eventID);
    expect(await list('')).toEqual([latest, middle, oldest]);
    expect(await list('per_page=1&cursor=0:1:0')).toEqual([middle]);
    expect(await list('query=wait:30')).toEqual([oldest]);
    expect(await list('query=wait:1*')).toEqual([latest]);
    expect(await list('query=!wait:20')).toEqual([latest, oldest]);
    expect(await api.read(`${path}/latest/`)).toMatchObject({ id: latest, previousEventID: middle, nextEventID: null });
    expect(await api.read(`${path}/oldest/`)).toMatchObject({ id: oldest, nextEventID: middle });
    expect((await api.read(`/organizations/default/eventids/${middle}/`)).projectSlug).toBe(project.slug);
    expect((await api.get(`/projects/default/default/events/${middle}/`)).status).toBe(404);
  });

  test('an event has its entries, and wide integers keep every digit', async () => {
    const event = errorEvent('a', { request: { url: 'https://shop.test/cart?page=2' }, extra: { id: 'WIDE' } });
    await project.post(JSON.stringify(event).replace('"WIDE"', '9007199254740993'), { endpoint: 'store' });
    const { body, text } = await waitFor(async () => {
      const reply = await api.get(`${base}/events/${event.event_id}/`);
      return reply.status === 200 && reply;
    });
    expect(text).toContain('"context":{"id":9007199254740993}');
    const { exception, request } = Object.fromEntries(body.entries.map(({ type, data }) => [type, data]));
    expect(exception.values[0].stacktrace.frames[1]).toMatchObject({
      lineNo: 12,
      inApp: true,
      context: [[12, 'raise problem']],
    });
    expect(request.query).toEqual([['page', '2']]);
  });

  test('an attachment downloads and never renders', async () => {
    const event = errorEvent('a');
    await project.store(event, [{ type: 'attachment', filename: 'päge.html', content_type: 'text/html' }, '<b>hi</b>']);
    const [file] = await api.read(`${base}/events/${event.event_id}/attachments/`);
    expect(file).toMatchObject({ name: 'päge.html', size: 9, mimetype: 'text/html' });
    const { text, headers } = await api.get(`${base}/events/${event.event_id}/attachments/${file.id}/?download=1`);
    expect([text, headers.get('content-type')]).toEqual(['<b>hi</b>', 'application/octet-stream']);
    expect(headers.get('content-disposition')).toMatch(/^attachment;/);
  });

  test("tags have Sentry's names and counts", async () => {
    let id;
    for (const release of ['1', '2', '2']) id = (await project.store(errorEvent('a', { release }))).issue_id;
    expect(await api.read(`/issues/${id}/tags/`)).toContainEqual(
      expect.objectContaining({ key: 'release', totalValues: 3 }),
    );
    expect(await api.read(`/issues/${id}/tags/release/values/`)).toMatchObject([
      { value: '2', count: 2 },
      { value: '1', count: 1 },
    ]);
    expect((await api.get(`/issues/${id}/tags/absent/`)).status).toBe(404);
  });

  test('feedback is added once and listed with its issue', async () => {
    const event = errorEvent('a');
    const { issue_id } = await project.store(event);
    const report = { event_id: event.event_id, name: 'A user', email: 'user@example.com', comments: 'It broke' };
    expect((await api.post(`${base}/user-feedback/`, report)).body).toMatchObject({
      eventID: event.event_id,
      issue: { id: `${issue_id}` },
    });
    expect((await api.post(`${base}/user-feedback/`, report)).status).toBe(200);
    expect((await api.post(`${base}/user-feedback/`, { ...report, comments: 'Other' })).status).toBe(409);
    expect(await api.read(`${base}/user-feedback/`)).toMatchObject([
      { comments: 'It broke', issue: { id: `${issue_id}` } },
    ]);
  });
});

test('a misspelt field is refused by name, and changes nothing', async () => {
  const { issue_id } = await errata.store(errorEvent('misspelt'));
  for (const update of [{ ignoreDuraton: 5 }, { statusDetails: { ignoreDuraton: 5 } }])
    expect(await api.put(`/issues/${issue_id}/`, { status: 'ignored', ...update })).toMatchObject({
      status: 400,
      body: { detail: expect.stringContaining('ignoreDuraton') },
    });
  expect((await api.read(`/issues/${issue_id}/`)).status).toBe('unresolved');
});

test('a discarded issue is listed, and a token that manages may accept its events again', async () => {
  const project = await errata.project();
  const { issue_id } = await project.store(errorEvent('noise'));
  await api.put(`/issues/${issue_id}/`, { discard: true });
  const path = `/projects/default/${project.slug}/tombstones/`;
  const [{ id, metadata }] = await api.read(path);
  expect(metadata.type).toBe('noiseError');

  const manager = await clientWithToken(errata, ['manage']);
  expect((await api.delete(`${path}${id}/`)).status).toBe(403);
  expect((await manager.delete(`/projects/default/default/tombstones/${id}/`)).status).toBe(404);
  expect((await manager.delete(`${path}${id}/`)).status).toBe(204);
  expect(await api.read(path)).toEqual([]);
  expect((await project.store(errorEvent('noise'))).issue_id).not.toBe(issue_id);
});
