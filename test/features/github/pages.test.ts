import { sign } from '@octokit/webhooks-methods';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { requireProject } from '../../../src/features/projects/index.ts';
import { startErrata } from '../../support/errata.ts';
import { errorEvent, newId } from '../../support/events.ts';
import { loggedIn } from '../../support/page-client.ts';
import { waitFor } from '../../support/wait.ts';

let errata;
let admin;
beforeAll(async () => {
  errata = await startErrata();
  admin = await loggedIn(errata, 'admin@example.com');
});
afterAll(() => errata.stop());

const textOf = async (path) => (await admin.get(path)).text;

test("a push is listed, is linked from the issue's activity, and can be retried once it has failed", async () => {
  const { slug, store } = await errata.project({ 'github-secret': 'hush' });
  const { issue_id } = await store(errorEvent('Fixed'));
  const url = `https://github.com/acme/shop/commit/${'a'.repeat(40)}`;
  const body = JSON.stringify({
    ref: 'refs/heads/main',
    repository: { full_name: 'acme/shop', default_branch: 'main' },
    commits: [{ id: 'a'.repeat(40), message: `fixes ${slug}-1`, url }],
  });
  const headers = {
    'Content-Type': 'application/json',
    'X-GitHub-Event': 'push',
    'X-GitHub-Delivery': newId(),
    'X-Hub-Signature-256': await sign('hush', body),
  };
  await fetch(`${errata.url}/hooks/github/${slug}`, { method: 'POST', body, headers });
  const path = `/projects/${slug}/github`;
  await waitFor(async () => (await textOf(path)).includes('badge done'));
  expect(await textOf(`/issues/${issue_id}`)).toContain(`href="${url}"`);

  await errata.query("UPDATE internal.github_deliveries SET state = 'failed'");
  await admin.post(/action="([^"]+retry)"/.exec(await textOf(path))[1]);
  expect(await textOf(path)).not.toContain('badge failed');
});

test('the secret is never shown, and stays through a save of the settings until it is removed', async () => {
  const { slug } = await errata.project();
  await errata.cli('project', 'set', slug, 'github-secret', 'hush-hush');
  expect(await errata.cli('project', 'set', slug)).not.toContain('hush-hush');
  const path = `/projects/${slug}/settings`;
  expect(await textOf(path)).not.toContain('hush-hush');

  await admin.post(path, { 'github-secret': '' });
  expect((await requireProject(errata.db, slug)).typed).toEqual({ 'github-secret': ['hush-hush'] });
  await admin.post(path, { remove: 'github-secret' });
  expect((await requireProject(errata.db, slug)).typed).toEqual({});
  expect(await textOf(`/projects/${slug}/github`)).toContain('Every delivery is refused');
});
