import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { mergeIssues } from '../../../src/features/issues/operations/merge.ts';
import { deleteIssues } from '../../../src/features/issues/operations/triage.ts';
import { summarizeTags } from '../../../src/features/issues/queries/tags.ts';
import { outcomesOf, wrongCounters } from '../../support/checks.ts';
import { startErrata } from '../../support/errata.ts';
import { errorEvent, eventEnvelope } from '../../support/events.ts';

let errata;
let urls;
beforeAll(async () => {
  errata = await startErrata();
  const others = await Promise.all([errata.start(), errata.start()]);
  urls = [errata.url, ...others.map((other) => other.url)];
});
afterAll(() => errata.stop());

const optional = (...values) => fc.constantFrom(undefined, ...values);
const anEvent = fc.record({
  bug: fc.constantFrom('A', 'B', 'C', 'D', 'E', 'F'),
  secondsAgo: fc.integer({ min: 0, max: 20_000 }),
  release: optional('1.0', '1.1', '2.0'),
  environment: optional('prod', 'staging'),
  user: fc.option(fc.integer({ min: 1, max: 60 }), { nil: undefined }),
  // Each send goes to the server of that number, so a resend passes the duplicate cache and reaches a worker.
  sends: fc.array(fc.integer({ min: 0, max: 2 }), { minLength: 1, maxLength: 3 }),
});
const aRound = fc.record({
  events: fc.array(anEvent, { minLength: 20, maxLength: 60 }),
  merge: fc.option(fc.tuple(fc.nat(), fc.nat())),
});

function build({ bug, secondsAgo, release, environment, user }) {
  const event = errorEvent(bug, {
    timestamp: Date.now() / 1000 - secondsAgo,
    release,
    environment,
    user: user && { id: user },
  });
  return { ...event, tags: { request_id: event.event_id, parity: secondsAgo % 2 } };
}

const issuesOf = (project) =>
  errata.query('SELECT * FROM issues WHERE project_id = $1 ORDER BY id', [project.projectId]);

test('with any order, resends, merges and three workers, every counter equals a recount', async () => {
  const property = fc.asyncProperty(fc.array(aRound, { minLength: 3, maxLength: 5 }), async (rounds) => {
    const project = await errata.project();
    let [sent, distinct] = [0, 0];
    for (const { events, merge } of rounds) {
      const posts = events.flatMap((shape) => {
        const body = eventEnvelope(build(shape));
        return shape.sends.map((server) => project.post(body, { url: urls[server] }));
      });
      const issues = await issuesOf(project);
      const [into, other] = merge?.map((pick) => issues[pick % issues.length]) ?? [];
      await Promise.all([
        ...posts,
        into !== other && errata.operate(mergeIssues, { into: into.id, issues: [other.id] }),
      ]);
      sent += posts.length;
      distinct += events.length;
      await outcomesOf(errata, project.projectId, sent - posts.length / 2);
    }
    expect(await outcomesOf(errata, project.projectId, sent)).toEqual({
      'stored/event': distinct,
      'duplicate/event': sent - distinct,
    });
    expect(await wrongCounters(errata.query)).toEqual([]);

    for (const issue of await issuesOf(project)) {
      const totals = Object.fromEntries((await summarizeTags(errata.db, issue, 10)).map((tag) => [tag.key, tag.total]));
      expect(totals).toMatchObject({ request_id: issue.times_seen, parity: issue.times_seen });
    }
  });
  await fc.assert(property, { seed: 20_270_101, numRuns: 4, endOnFailure: true });
});

test('unique tag values get a bounded number of counters, and deleting under load miscounts nothing', async () => {
  const project = await errata.project();
  const flood = () =>
    Promise.all(Array.from({ length: 150 }, () => project.post(eventEnvelope(build({ bug: 'Hot', secondsAgo: 0 })))));
  await flood();
  await outcomesOf(errata, project.projectId, 150);
  const [issue] = await issuesOf(project);
  const count = async (relation) =>
    (await errata.query(`SELECT FROM ${relation} WHERE issue_id = $1 AND key = 'request_id'`, [issue.id])).length;
  expect(await count('issue_tags')).toBe(150);
  expect(await count('internal.tag_counts')).toBeLessThanOrEqual(32 * urls.length);

  await Promise.all([flood(), errata.operate(deleteIssues, { issues: [issue.id] })]);
  await project.store(build({ bug: 'Hot', secondsAgo: 0 }));
  await outcomesOf(errata, project.projectId, 301);
  // Outcomes go on counting the events that were deleted.
  expect(await wrongCounters(errata.query)).toEqual(['outcomes']);
});
