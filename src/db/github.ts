import { NotFoundError, UserError } from '../base/errors.ts';
import { type Db, sql, type Transaction } from './database.ts';
import type { Issue } from './issues.ts';

export interface GithubDelivery {
  id: number;
  /** GitHub's own id. */
  delivery_id: string;
  type: string;
  state: 'queued' | 'done' | 'ignored' | 'failed';
  /** What was done, or why nothing was. */
  result: string | null;
  received_at: Date;
}

export type Verdict = Pick<GithubDelivery, 'state' | 'result'>;
export type ReceivedDelivery = Pick<GithubDelivery, 'delivery_id' | 'type'> & Verdict & { facts: object | null };

export interface GithubRepository {
  name: string;
  url: string | null;
  pinged_at: Date;
}

/** False for an id that is known. Only a delivery that failed is replaced by its redelivery. */
export async function addGithubDelivery(db: Db, projectId: number, delivery: ReceivedDelivery): Promise<boolean> {
  const { delivery_id, type, facts, state, result } = delivery;
  const added = await db.run(sql`
    INSERT INTO internal.github_deliveries AS d (project_id, delivery_id, type, facts, state, result)
    VALUES (${projectId}, ${delivery_id}, ${type}, ${facts}, ${state}, ${result})
    ON CONFLICT (project_id, delivery_id) DO UPDATE
    SET type = excluded.type, facts = excluded.facts, state = excluded.state, result = excluded.result WHERE d.state = 'failed'`);
  return added > 0;
}

export async function projectWithQueuedDelivery(db: Db): Promise<number | undefined> {
  const oldest = sql`SELECT project_id FROM internal.github_deliveries WHERE state = 'queued' ORDER BY id LIMIT 1`;
  return (await db.column<number>(oldest))[0];
}

/** For a caller that holds the project's lock. */
export function nextGithubDelivery(
  tx: Transaction,
  projectId: number,
): Promise<(ReceivedDelivery & { id: number }) | undefined> {
  return tx.row(sql`
    SELECT * FROM internal.github_deliveries WHERE state = 'queued' AND project_id = ${projectId} ORDER BY id LIMIT 1`);
}

export async function finishGithubDelivery(db: Db, id: number, { state, result }: Verdict): Promise<void> {
  await db.run(sql`UPDATE internal.github_deliveries SET state = ${state}, result = ${result} WHERE id = ${id}`);
}

/** Newest first. */
export function listGithubDeliveries(db: Db, projectId: number, limit = 100): Promise<GithubDelivery[]> {
  return db.rows(sql`
    SELECT id, delivery_id, type, state, result, received_at FROM internal.github_deliveries
    WHERE project_id = ${projectId} ORDER BY id DESC LIMIT ${limit}`);
}

/** Queues a failed delivery again, named by its number or by GitHub's id. */
export async function retryGithubDelivery(db: Db, projectId: number, ref: number | string): Promise<void> {
  const named = sql`project_id = ${projectId} AND ${String(ref).replaceAll('\0', '')} IN (id::text, delivery_id)`;
  if (await db.run(sql`UPDATE internal.github_deliveries SET state = 'queued' WHERE ${named} AND state = 'failed'`))
    return;
  const [state] = await db.column<string>(sql`SELECT state FROM internal.github_deliveries WHERE ${named}`);
  if (state) throw new UserError(`Delivery ${ref} is ${state}. Only a failed one can be retried`);
  throw new NotFoundError(`There is no delivery "${ref}". See them with: errata github deliveries PROJECT`);
}

export async function forgetOldGithubDeliveries(db: Db): Promise<void> {
  await db.run(
    sql`DELETE FROM internal.github_deliveries WHERE state <> 'queued' AND received_at < now() - interval '90 days'`,
  );
}

export async function recordRepository(
  db: Db,
  projectId: number,
  name: string,
  url: string | undefined,
): Promise<void> {
  await db.run(sql`
    INSERT INTO internal.github_repositories (project_id, name, url) VALUES (${projectId}, ${name}, ${url})
    ON CONFLICT (project_id, name) DO UPDATE SET url = excluded.url, pinged_at = now()`);
}

export function listGithubRepositories(db: Db, projectId: number): Promise<GithubRepository[]> {
  return db.rows(
    sql`SELECT name, url, pinged_at FROM internal.github_repositories WHERE project_id = ${projectId} ORDER BY name`,
  );
}

/** The project's issues that a commit, pull request or GitHub issue is linked to. */
export function linkedIssues(
  db: Db,
  projectId: number,
  name: string,
): Promise<(Issue & { changed_at: Date | null })[]> {
  return db.rows(sql`
    SELECT i.*, l.changed_at FROM internal.github_links l JOIN issues i ON i.id = l.issue_id
    WHERE l.name = ${name} AND i.project_id = ${projectId} ORDER BY i.id`);
}

export async function saveLinks(db: Db, name: string, issues: Issue[], changedAt?: string): Promise<void> {
  await db.run(sql`
    INSERT INTO internal.github_links SELECT unnest(${issues.map(({ id }) => id)}::bigint[]), ${name}, ${changedAt}
    ON CONFLICT (issue_id, name) DO UPDATE SET changed_at = excluded.changed_at`);
}

export async function removeLinks(db: Db, name: string, issues: Issue[]): Promise<void> {
  await db.run(sql`
    DELETE FROM internal.github_links WHERE name = ${name} AND issue_id = ANY(${issues.map(({ id }) => id)}::bigint[])`);
}
