import { SECOND } from '../base/time.ts';
import type { Db, Transaction } from '../db/database.ts';
import { from, subquery } from '../db/from.ts';
import type { Row } from '../db/query.ts';
import { fromNow, NOW, type Sql, sql } from '../db/sql.ts';

export type Task<Payload = unknown> = Row<'internal.outbox'> & { payload: Payload };

/** A worker renews its leases every second, so one that has run out belongs to a process that died. */
const LEASE_MS = 5 * SECOND;

/** Leaves work for the topic's handler. It waits behind its project's other tasks, unless it names another queue. */
export async function addTask(
  db: Db,
  topic: string,
  project_id: number,
  payload: unknown,
  queue_id = project_id,
): Promise<void> {
  await from(db, 'internal.outbox').insert({ topic, project_id, queue_id, payload: JSON.stringify(payload) });
}

/** The oldest due task of each queue that is not busy. It steps from queue to queue, so a backlog costs nothing. */
const nextIds = (topic: string): Sql => sql`
  WITH RECURSIVE heads (queue_id, id) AS (
    SELECT 0::bigint, 0::bigint
    UNION ALL SELECT head.* FROM heads, LATERAL (
      SELECT queue_id, id FROM internal.outbox WHERE topic = ${topic} AND queue_id > heads.queue_id AND due_at <= now()
      ORDER BY queue_id, id LIMIT 1) head)
  SELECT id FROM heads WHERE id > 0
    AND queue_id NOT IN (SELECT queue_id FROM internal.outbox WHERE topic = ${topic} AND busy_until > now())`;

/** Locks those of the tasks that no other worker has taken since their ids were read. */
const lockFree = (ids: Sql) =>
  subquery('internal.outbox')
    .select('id')
    .whereSql(sql`id = ANY(${ids}) AND greatest(due_at, busy_until) <= now()`)
    .forUpdate()
    .skipLocked();

export const nextTaskIds = (db: Db, topic: string): Promise<number[]> => db.column(nextIds(topic));

/** Removes the task. Until the commit, other workers still see it at the head of its queue, and so cannot pass it. */
export async function takeTask(tx: Transaction, id: number): Promise<Task | undefined> {
  return (
    await from(tx, 'internal.outbox')
      .whereIn('id', lockFree(sql`${[id]}`))
      .delete()
      .returning('*')
  )[0];
}

/** Counts an attempt at the next task of each queue, and marks the queue as busy. */
export const leaseTasks = (db: Db, topic: string): Promise<Task[]> =>
  from(db, 'internal.outbox')
    .whereIn('id', lockFree(sql`ARRAY(${nextIds(topic)})`))
    .update({ attempts: sql`attempts + 1`, busy_until: fromNow(LEASE_MS) })
    .returning('*');

/** A task that has just been postponed is no longer due, so its pause stays as it is. */
export const renewLeases = (db: Db, ids: number[]): Promise<number> =>
  from(db, 'internal.outbox')
    .whereAny('id', ids)
    .where('due_at', '<=', NOW)
    .update({ busy_until: fromNow(LEASE_MS) });

/** It matches nothing if another worker has made an attempt since the task was read. */
const unchanged = (db: Db, { id, attempts }: Task) => from(db, 'internal.outbox').where({ id, attempts });

export const finishTask = (db: Db, task: Task): Promise<number> => unchanged(db, task).delete();

export interface Retry {
  attempts: number;
  retryInMs: number;
  /** How long the rest of the queue waits too. */
  pauseMs?: number;
}

export const postponeTask = (db: Db, task: Task, { attempts, retryInMs, pauseMs }: Retry): Promise<number> =>
  unchanged(db, task).update({ attempts, due_at: fromNow(retryInMs), busy_until: pauseMs ? fromNow(pauseMs) : null });
