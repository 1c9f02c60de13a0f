// Walks every registered operation. A caller who is limited to one project aims it at another, and it must behave
// exactly as if that other project did not exist. Each feature gives the inputs, in its examples.ts.
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { FEATURES, loadFeatures } from '../../src/app/features.ts';
import { UserError } from '../../src/platform/base/errors.ts';
import { readConfig } from '../../src/platform/config.ts';
import { OWNERS } from '../../src/platform/db/schema.ts';
import { withServices } from '../../src/platform/open.ts';
import { ForbiddenError, SYSTEM, VISITOR } from '../../src/platform/operations/caller.ts';
import { operation, runnerFor } from '../../src/platform/operations/operation.ts';
import { PERMISSIONS } from '../../src/platform/operations/permissions.ts';
import { startErrata } from '../support/errata.ts';
import { errorEvent } from '../support/events.ts';

const features = await loadFeatures(FEATURES);
const operations = features.flatMap((feature) => Object.entries(feature.operations ?? {}));
const exampleFiles = Object.values(import.meta.glob('../features/*/examples.ts', { eager: true }));
const withoutProject = exampleFiles.flatMap((file) => file.withoutProject ?? []);

let errata;
let services;
let release;
let own;
let other;
let tables;

/** A project with two issues, to which each feature adds its own data. */
async function fillProject(name) {
  const project = await errata.project({}, name);
  const fields = { release: `${name}@1`, environment: name, user: { id: name }, tags: { team: name } };
  const { issue_id: issue, event_id } = await project.store(errorEvent('First', fields));
  const { issue_id: secondIssue } = await project.store(errorEvent('Second', fields));
  const given = { errata, run: runnerFor(services, SYSTEM), project, issue, secondIssue, ...fields };
  const inputs = {};
  for (const { examples } of exampleFiles) {
    Object.assign(inputs, await examples({ ...given, eventId: event_id.replaceAll('-', '') }));
  }
  return { id: project.projectId, inputs };
}

/** Runs statements in one transaction, with foreign keys and triggers turned off. */
const rewrite = (statements) => errata.query(`SET LOCAL session_replication_role = replica; ${statements.join(';')}`);
const copyOf = (table) => `saved.${table.replace('.', '_')}`;
const restore = () =>
  rewrite(
    tables.map(
      ({ name, columns }) => `DELETE FROM ${name};
        INSERT INTO ${name} (${columns}) OVERRIDING SYSTEM VALUE SELECT ${columns} FROM ${copyOf(name)}`,
    ),
  );

function belongsToOther(table) {
  const [column, parent] = OWNERS[table];
  return `${column} IN (${parent ? `SELECT id FROM ${copyOf(parent)} WHERE ${belongsToOther(parent)}` : other.id})`;
}

const ownedTables = () => tables.map(({ name }) => name).filter((table) => OWNERS[table]);
const removeOther = () => rewrite(ownedTables().map((table) => `DELETE FROM ${table} WHERE ${belongsToOther(table)}`));
const rowsOfOther = () =>
  errata.query(
    `${ownedTables()
      .map((table) => `SELECT '${table}' AS table, t::text AS row FROM ${table} t WHERE ${belongsToOther(table)}`)
      .join(' UNION ALL ')} ORDER BY 1, 2`,
  );

/** A result as plain data, with its streams read to their end. */
async function plain(value) {
  if (typeof value !== 'object' || value === null || value instanceof Date) return value;
  if (value instanceof Uint8Array) return Buffer.from(value).toString('latin1');
  const isList = value[Symbol.asyncIterator] ?? value[Symbol.iterator];
  const parts = [];
  for await (const part of isList ? value : Object.entries(value)) parts.push(await plain(part));
  return parts;
}

async function outcome(caller, run, input) {
  try {
    return { result: await plain(await runnerFor(services, caller)(run, input)) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { error: error.message };
  }
}

/** Whether the other project makes a difference to the caller, or the caller to it. */
async function reachesOther(caller, run, input) {
  await restore();
  const before = await rowsOfOther();
  const withOther = await outcome(caller, run, input);
  const after = await rowsOfOther();
  await restore();
  await removeOther();
  const without = await outcome(caller, run, input);
  return JSON.stringify([before, withOther]) !== JSON.stringify([after, without]);
}

/** Runs `work` while no table or view of projects' data can be found by its name. */
async function hidingProjects(work) {
  const rename = (from, to) =>
    rewrite(Object.keys(OWNERS).map((name) => `ALTER TABLE ${name}${from} RENAME TO ${name.split('.').at(-1)}${to}`));
  await rename('', '_hidden');
  return work().finally(() => rename('_hidden', ''));
}

const limitedCaller = () => ({ ...SYSTEM, projects: [own.id] });

beforeAll(async () => {
  errata = await startErrata();
  services = await new Promise((opened, failed) => {
    const held = withServices(readConfig(errata.env), (open) => {
      opened(open);
      return new Promise((close) => {
        release = () => Promise.all([close(), held]);
      });
    }).catch(failed);
  });
  own = await fillProject('own');
  other = await fillProject('other');
  await errata.web.stop();
  tables = await errata.query(`
    SELECT attrelid::regclass::text AS name, string_agg(quote_ident(attname), ', ') AS columns
    FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
    WHERE relnamespace::regnamespace::text IN ('public', 'internal') AND relkind IN ('r', 'p') AND NOT relispartition
    GROUP BY 1`);
  await rewrite(['CREATE SCHEMA saved', ...tables.map(({ name }) => `CREATE TABLE ${copyOf(name)} AS TABLE ${name}`)]);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 1000 });
});

afterAll(async () => {
  vi.useRealTimers();
  await release();
  await errata.stop();
});

test('no two operations share a name, and every one that is defined is registered', () => {
  const names = operations.map(([name]) => name);
  expect(names).toEqual([...new Set(names)]);
  const sources = Object.values(import.meta.glob('../../src/**/*.{ts,tsx}', { eager: true, query: '?raw' }));
  const defined = sources.flatMap((source) => [...source.default.matchAll(/(\w+) = operation\(/g)]);
  expect(defined.map(([, name]) => name).sort()).toEqual(names.sort());
});

describe.each(operations)('%s', (name, run) => {
  test('asks for a permission', async () => {
    expect(Object.keys(PERMISSIONS)).toContain(run.permission);
    if (run.permission !== 'public')
      await expect(runnerFor(services, VISITOR)(run, {})).rejects.toThrow(ForbiddenError);
  });

  test("stays within its caller's projects", async () => {
    if (PERMISSIONS[run.permission].wholeInstallation) {
      return expect(runnerFor(services, limitedCaller())(run, {})).rejects.toThrow(ForbiddenError);
    }
    expect(other.inputs, "The feature's examples.ts must give an input for it").toHaveProperty(name);
    for (const input of [other.inputs[name]].flat()) {
      expect(await reachesOther(limitedCaller(), run, input), 'It reached the other project').toBe(false);
      if (withoutProject.includes(name)) {
        // Its example cannot be aimed at a project, so it must show that it succeeds without any project's data.
        expect(await hidingProjects(() => outcome(limitedCaller(), run, input))).toHaveProperty('result');
        continue;
      }
      if (['public', 'account'].includes(run.permission)) continue;
      expect(await reachesOther(SYSTEM, run, input), 'The example must be aimed at its project').toBe(true);
    }
  });
});

test.each([
  ['reads', 'SELECT count(*) FROM issues'],
  ['changes', "UPDATE internal.project_keys SET secret = 'changed'"],
])('the walk catches an operation that %s without the scope', async (_, statement) => {
  const run = async ({ db }) => (await db.client.query(statement)).rows;
  expect(await reachesOther(limitedCaller(), operation({ permission: 'issues:read', input: {}, run }), {})).toBe(true);
});
