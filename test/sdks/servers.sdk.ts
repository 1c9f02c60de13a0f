import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startErrata } from '../support/errata.ts';
import { freePort, startListener } from '../support/ports.ts';
import { waitFor } from '../support/wait.ts';
import { env, go, java, node, python } from './programs.ts';
import { expectShopIssues, issuesOf, newSecret, ORDERS } from './shop.ts';

let errata;
beforeAll(async () => {
  errata = await startErrata();
});
afterAll(() => errata.stop());

async function startShop([program, ...args], dsn, more) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const isReady = () =>
    fetch(`${url}/health`).then(
      ({ ok }) => ok,
      () => false,
    );
  onTestFinished(await startListener(program, [...args, dsn, `${port}`, ...more], isReady, { env }));
  return url;
}

test.each([
  { sdk: 'sentry.javascript.node', prepare: () => node('current'), cause: 'SyntaxError' },
  // This client predates Error's `cause`.
  { sdk: 'raven-node', prepare: () => node('raven'), cause: undefined },
  { sdk: 'sentry.python.flask', prepare: python, args: ['current'], cause: 'ValueError' },
  { sdk: 'raven-python', prepare: python, args: ['raven'], cause: 'ValueError' },
  { sdk: 'sentry.go.http', prepare: go, cause: '*strconv.NumError' },
  { sdk: 'sentry.java', prepare: java, cause: 'NumberFormatException' },
])('$sdk makes one issue of each bug, and its secret is stored nowhere', async ({ prepare, args = [], ...shop }) => {
  const project = await errata.project();
  const url = await startShop(await prepare(), project.dsn, args);
  const secret = newSecret();

  for (const path of [...ORDERS.map((order) => `orders/${order}`), 'refund', 'checkout', 'connect']) {
    await fetch(`${url}/${path}?page=2&api_key=${secret}`, {
      method: 'POST',
      headers: { Authorization: `Bearer ${secret}`, Cookie: `theme=dark; sessionid=${secret}` },
      body: new URLSearchParams({ password: secret }),
    });
  }
  await expectShopIssues(errata, project, { ...shop, secret });
});

test('the current Node SDK sends nothing after a 429 until the limit renews, and then resumes', async () => {
  const project = await errata.project({ 'rate-limit': '1/5s' });
  const [program, script] = node('flood');
  const { stdout } = await promisify(execFile)(program, [script, project.dsn], { env });
  expect(stdout).toMatch(/^(200 )+429 (held )+200\n$/);

  const accepted = stdout.match(/200/g).length;
  expect(await issuesOf(errata, project, accepted)).toMatchObject([{ times_seen: accepted }]);
  const refused = `SELECT sum(count)::int AS count FROM outcomes
    WHERE project_id = $1 AND outcome = 'rate_limited' AND reason = 'project'`;
  expect(await waitFor(async () => (await errata.query(refused, [project.projectId]))[0].count)).toBe(1);
});
