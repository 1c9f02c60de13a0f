import { dsnOf, firstActiveKey } from '../db/keys.ts';
import { listProjects } from '../db/projects.ts';
import type { Services } from '../services.ts';
import { firstRunLink } from '../ui/first-run.ts';
import { tableLines } from './output.ts';

const MOST_PROJECTS = 5;

/** What a start prints: where the server is, the DSNs, and what to try next. */
export async function welcome(services: Services): Promise<string[]> {
  const { db, publicUrl } = services;
  const errata = process.env.npm_command ? 'npx errata' : 'errata';
  const lines = [`Errata is ready at ${publicUrl}`, ''];
  for (const { id, slug, settings } of (await listProjects(db)).slice(0, MOST_PROJECTS)) {
    const key = await firstActiveKey(db, id);
    const days = settings['retention-days'];
    lines.push(`Project ${slug} keeps events ${days ? `for ${days} days` : 'for ever'} (retention-days).`);
    if (key) lines.push(`  DSN: ${dsnOf(publicUrl, key)}`);
  }
  const link = await firstRunLink(services);
  if (link) lines.push('', 'Create the first admin with this one-time link:', `  ${link}`);
  const next = tableLines([
    [`  ${errata} send-test`, 'send an error'],
    [`  ${errata} issues list`, 'see it'],
    [`  ${errata} sql "select short_id, title from issues"`, 'or ask with SQL'],
  ]);
  return [...lines, '', 'Paste the DSN into any Sentry SDK, or try in another terminal:', ...next, ''];
}
