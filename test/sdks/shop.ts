// What every shop program must leave in Errata, whatever its language.
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { findPostgresProgram } from '../../src/platform/cluster/programs.ts';
import { waitFor } from '../support/wait.ts';

export const ORDERS = [17, 204, 3091];

/** Made at run time, as SDKs send source lines. It has no telling shape, so only its place gives it away. */
export const newSecret = () => `x${randomBytes(9).toString('hex')}`;

const MASKED = 'Cannot reach postgres://shop:[Filtered]@db/shop';

/** Each issue with one of its events, once the project has `count` events. */
export async function issuesOf({ query }, { projectId }, count) {
  const stored = () => query('SELECT FROM events WHERE project_id = $1', [projectId]);
  await waitFor(async () => (await stored()).length >= count, { what: `${count} events` });
  return query(
    `SELECT DISTINCT ON (i.id) i.title, i.times_seen, i.last_release, e.data
     FROM issues i JOIN events e ON e.issue_id = i.id WHERE i.project_id = $1`,
    [projectId],
  );
}

/** `cause` is the type of the chained error's cause, where the SDK reports causes. */
export async function expectShopIssues(errata, project, { sdk, cause, secret }) {
  const issues = await issuesOf(errata, project, ORDERS.length + 3);
  const counts = issues.map(({ title, times_seen }) => [title.replace(/^\S+: | \d+$|: strconv.*/g, ''), times_seen]);
  expect(counts.sort()).toEqual([
    [MASKED, 1],
    ['Checkout failed', 1],
    ['No order', ORDERS.length],
    ['Refund too large', 1],
  ]);

  const eventOf = (text) => issues.find(({ title }) => title.includes(text)).data;
  const causes = eventOf('Checkout failed').exception.values.slice(0, -1);
  expect(causes.at(-1)?.type).toBe(cause);
  const { frames } = eventOf('Refund').exception.values.at(-1).stacktrace;
  expect(frames.findLast((frame) => frame.in_app)?.function).toBe('refund');
  for (const { last_release, data } of issues) {
    expect([last_release, data.sdk?.name, data.errors]).toEqual(['shop@1.0.0', sdk, undefined]);
  }

  const { stdout: dump } = await promisify(execFile)(findPostgresProgram('pg_dump'), [errata.databaseUrl], {
    maxBuffer: 2 ** 28,
  });
  expect(dump).toContain(MASKED);
  const lines = `${dump}\n${errata.web.output()}`.split('\n');
  expect(lines.filter((line) => line.includes(secret))).toEqual([]);
}
