import { readFile } from 'node:fs/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startErrata } from '../../support/errata.ts';
import { errorEvent, newId } from '../../support/events.ts';

const manual = await readFile(new URL('../../../docs/sql.md', import.meta.url), 'utf8');
const blocks = (language) =>
  [...manual.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(([, text]) => text);

let errata;
const first = errorEvent('Timeout', {
  release: '1.0',
  environment: 'prod',
  user: { id: '42' },
  timestamp: Date.now() / 1000 - 1,
});
beforeAll(async () => {
  errata = await startErrata();
  await errata.store(first, [{ type: 'user_report' }, { event_id: first.event_id, comments: 'It hung' }]);
  for (const release of ['1.1', '1.1']) await errata.store(errorEvent('Timeout', { release, environment: 'staging' }));
  await errata.store(errorEvent('Other', { release: '1.1', environment: 'staging', level: 'fatal' }));
});
afterAll(() => errata.stop());

const rows = async (text) => (await errata.query(text)).map((row) => Object.values(row));

test.each(blocks('sql'))('the recipe finds rows: %s', async (recipe) => {
  expect((await rows(recipe)).length).toBeGreaterThan(0);
});

test('every public relation has a comment and is in the manual', async () => {
  const relations = await errata.query(`
    SELECT relname, obj_description(oid) AS comment FROM pg_class
    WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'v') AND relname NOT LIKE 'knex%'`);
  expect(relations.filter(({ relname, comment }) => !comment || !manual.includes(`\`${relname}\``))).toEqual([]);
});

test('the read-only role reads events, and neither writes nor sees keys', async () => {
  const role = `reporting_${newId()}`;
  await errata.query(blocks('pgsql')[0].replaceAll('reporting', role));
  const asRole = (text) =>
    errata.db.session(async ({ client }) => (await client.query(`SET ROLE ${role}; ${text}`))[1].rows);
  expect(await asRole("SELECT data->>'platform' AS platform FROM events LIMIT 1")).toEqual([{ platform: 'python' }]);
  expect(await asRole("SELECT release FROM events_with_tag('sentry:user', 'id:42')")).toEqual([{ release: '1.0' }]);
  await expect(asRole('DELETE FROM issues')).rejects.toThrow('permission denied');
  await expect(asRole('SELECT * FROM internal.project_keys')).rejects.toThrow('permission denied');
  await errata.query(`REVOKE SELECT ON events FROM ${role}`);
  await expect(asRole("SELECT FROM events_with_tag('level', 'error')")).rejects.toThrow('permission denied');
});

test("Sentry 8's views give the same answers, and take no writes", async () => {
  expect(
    await rows(`SELECT count(*) FROM sentry_message JOIN sentry_messagefiltervalue v USING (group_id)
      WHERE (v.key, v.value) = ('environment', 'prod') AND datetime > now() - interval '1 day'`),
  ).toEqual([[3]]);
  expect(
    await rows(`SELECT slug, level, times_seen, short_id FROM sentry_groupedmessage g JOIN sentry_project p ON p.id = project_id
      WHERE g.status = 0 AND message ILIKE '%TIMEOUT%' AND view <> ''`),
  ).toEqual([['default', 40, 3, 1]]);
  expect(
    await rows(
      "SELECT value, times_seen FROM sentry_messagefiltervalue WHERE (group_id, key) = (1, 'sentry:release') ORDER BY first_seen",
    ),
  ).toEqual([
    ['1.0', 1],
    ['1.1', 2],
  ]);
  expect(
    await rows(`SELECT k.key, v.value FROM sentry_eventtag t JOIN sentry_message m ON m.id = t.event_id
      JOIN sentry_filtervalue v ON v.id = t.value_id JOIN sentry_filterkey k ON k.id = t.key_id
      WHERE message_id = '${first.event_id}' ORDER BY 1`),
  ).toEqual([
    ['environment', 'prod'],
    ['level', 'error'],
    ['sentry:release', '1.0'],
    ['sentry:user', 'id:42'],
  ]);
  expect(
    await rows(`SELECT version, new_groups, count(*) FROM sentry_release r JOIN sentry_grouprelease ON release_id = r.id
      JOIN sentry_environment ON name = environment GROUP BY 1, 2 ORDER BY 1`),
  ).toEqual([
    ['1.0', 1, 1],
    ['1.1', 1, 2],
  ]);
  expect(
    await rows('SELECT comments FROM sentry_userreport JOIN sentry_eventmapping USING (event_id, group_id)'),
  ).toEqual([['It hung']]);
  expect(
    await rows(
      "SELECT table_name FROM information_schema.views WHERE table_name LIKE 'sentry%' AND is_updatable = 'YES'",
    ),
  ).toEqual([]);
});
