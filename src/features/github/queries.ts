import { NotFoundError, UserError } from '../../platform/base/errors.ts';
import { DAY } from '../../platform/base/time.ts';
import type { Db } from '../../platform/db/database.ts';
import { from } from '../../platform/db/from.ts';
import type { Row } from '../../platform/db/query.ts';
import { fromNow, NOW, sql } from '../../platform/db/sql.ts';
import type { Issue } from '../issues/index.ts';

declare module '../../platform/db/query.ts' {
  interface ColumnTypes {
    'internal.github_deliveries.state': 'queued' | 'done' | 'ignored' | 'failed';
    'internal.github_deliveries.facts': object | null;
  }
}

export type Delivery = Row<'internal.github_deliveries'>;
/** The result says what was done, or why nothing was. */
export type Verdict = Pick<Delivery, 'state' | 'result'>;

/** A trigger adds a task to the outbox whenever a delivery becomes queued. */
const deliveries = (db: Db) => from(db, 'internal.github_deliveries');

/** False for an id that is known. Only a delivery that failed is replaced by its redelivery. */
export async function addDelivery(db: Db, delivery: Omit<Delivery, 'id' | 'received_at'>): Promise<boolean> {
  const { project_id, delivery_id } = delivery;
  const [added] = await deliveries(db).insert(delivery).onConflict().ignore().returning(['id']);
  return Boolean(added ?? (await deliveries(db).where({ project_id, delivery_id, state: 'failed' }).update(delivery)));
}

/** Queues a failed delivery again, named by its number or by GitHub's id. */
export async function retryDelivery(db: Db, project_id: number, ref: string): Promise<void> {
  const named = () => deliveries(db).where({ project_id }).whereSql(sql`${ref} IN (id::text, delivery_id)`);
  if (await named().where({ state: 'failed' }).update({ state: 'queued' })) return;
  const [state] = await named().pluck('state');
  if (state) throw new UserError(`Delivery ${ref} is ${state}. Only a failed one can be retried`);
  throw new NotFoundError(`There is no delivery "${ref}"`, { topic: 'github delivery' });
}

export const findQueuedDelivery = (db: Db, id: number) => deliveries(db).where({ id, state: 'queued' }).first();

export const updateDelivery = (db: Db, id: number, verdict: Partial<Verdict>): Promise<number> =>
  deliveries(db).where({ id }).update(verdict);

export const latestDeliveries = (db: Db, project_id: number, limit: number) =>
  deliveries(db)
    .select('id', 'delivery_id', 'type', 'state', 'result', 'received_at')
    .where({ project_id })
    .orderBy('id', 'desc')
    .limit(limit);

export const forgetOldDeliveries = (db: Db): Promise<number> =>
  deliveries(db)
    .where('state', '<>', 'queued')
    .where('received_at', '<', fromNow(-90 * DAY))
    .delete();

export const recordRepository = (db: Db, project_id: number, name: string, url: string | undefined): Promise<unknown> =>
  from(db, 'internal.github_repositories')
    .insert({ project_id, name, url, pinged_at: NOW })
    .onConflict(['project_id', 'name'])
    .merge(['url', 'pinged_at']);

export const listRepositories = (db: Db, project_id: number) =>
  from(db, 'internal.github_repositories').select('name', 'url', 'pinged_at').where({ project_id }).orderBy('name');

/** The project's issues that a commit, pull request or GitHub issue is linked to. */
export const linkedIssues = (db: Db, project_id: number, name: string) =>
  from(db, 'issues')
    .join('internal.github_links', 'issue_id', 'id')
    .select('issues.*')
    .select('changed_at')
    .where({ project_id, name })
    .orderBy('id');

export async function saveLinks(db: Db, name: string, issues: Issue[], changed_at?: Date): Promise<void> {
  if (issues.length === 0) return;
  await from(db, 'internal.github_links')
    .insert(issues.map(({ id }) => ({ issue_id: id, name, changed_at })))
    .onConflict(['issue_id', 'name'])
    .merge(['changed_at']);
}

export const removeLinks = (db: Db, name: string, issues: Issue[]): Promise<number> =>
  from(db, 'internal.github_links')
    .where({ name })
    .whereAny(
      'issue_id',
      issues.map(({ id }) => id),
    )
    .delete();
