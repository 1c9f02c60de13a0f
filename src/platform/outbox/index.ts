// The outbox holds work that a transaction leaves for later. Each task is done at least once, by any worker. A queue's
// tasks run one at a time, and the queues of a topic take turns, so that none holds up another.
import { messageOf } from '../base/errors.ts';
import { DAY, HOUR, SECOND } from '../base/time.ts';
import { type Chore, startChore } from '../chore.ts';
import { isTransient, type Transaction } from '../db/database.ts';
import { warnSparingly } from '../log.ts';
import type { Storage } from '../services.ts';
import {
  finishTask,
  leaseTasks,
  nextTaskIds,
  postponeTask,
  type Retry,
  renewLeases,
  type Task,
  takeTask,
} from './tasks.ts';

export { addTask } from './tasks.ts';

/** For work in the database. It commits with the task's removal. If it throws, its queue waits until it succeeds. */
export interface TaskHandler<Payload = unknown> {
  topic: string;
  handle(tx: Transaction, task: Task<Payload>, storage: Storage): Promise<void>;
}

/** For a call to another service, during which no connection is held. Later tasks pass one that waits for a retry. */
export interface TaskSender<Payload = unknown> {
  topic: string;
  send(task: Task<Payload>, storage: Storage): Promise<Answer>;
  /** Runs in the transaction that ends or postpones the task. */
  record(tx: Transaction, task: Task<Payload>, attempt: Attempt): Promise<void>;
}

export type OutboxHandler = TaskHandler | TaskSender;

export interface Answer {
  sent: boolean;
  /** What the receiver said, or why it said nothing. */
  result: string;
  /** Trying again would change nothing. */
  final?: boolean;
  /** How long the receiver asked to be left alone, as with `Retry-After`. */
  pauseMs?: number;
}

export interface Attempt extends Retry {
  state: 'pending' | 'sent' | 'failed';
  result: string;
}

/** Pauses double from two seconds to an hour. A receiver is given up on after about half a day of them. */
const pauseAfter = (attempts: number): number => Math.min(SECOND * 2 ** attempts, HOUR);
const MOST_ATTEMPTS = 24;

function judge({ sent, result, final, pauseMs: asked = 0 }: Answer, attempts: number): Attempt {
  const pauseMs = Math.min(asked, DAY);
  const state = sent ? 'sent' : final || attempts >= MOST_ATTEMPTS ? 'failed' : 'pending';
  return { state, result, attempts, pauseMs, retryInMs: Math.max(pauseAfter(attempts), pauseMs) };
}

const warn = ({ topic }: Task, error: unknown): void =>
  warnSparingly(`A task of the topic ${topic} failed and will be tried again`, { cause: messageOf(error) });

/** Handles the next task of each queue, on one connection. Returns whether there was any. */
export async function handleTasks(handler: TaskHandler, storage: Storage, stopping?: AbortSignal): Promise<boolean> {
  const { db } = storage;
  let found = false;
  for (const id of await nextTaskIds(db, handler.topic)) {
    if (stopping?.aborted) break;
    let task: Task | undefined;
    try {
      await db.transaction(async (tx) => {
        task = await takeTask(tx, id);
        if (task) await handler.handle(tx, task, storage);
      });
    } catch (error) {
      if (!task) throw error;
      warn(task, error);
      // An outage is not the task's fault, so it does not make the pause longer.
      const attempts = task.attempts + (isTransient(error) ? 0 : 1);
      await postponeTask(db, task, { attempts, retryInMs: pauseAfter(attempts), pauseMs: pauseAfter(attempts) });
    }
    if (task) found = true;
  }
  return found;
}

/** No pass waits for a receiver, so a slow one delays only its own queue. */
function startSending(sender: TaskSender, storage: Storage): Chore {
  const { db } = storage;
  const underWay = new Map<number, Promise<void>>();

  async function send(task: Task): Promise<void> {
    const attempt = judge(await sender.send(task, storage), task.attempts);
    await db.transaction(async (tx) => {
      const changed = await (attempt.state === 'pending' ? postponeTask(tx, task, attempt) : finishTask(tx, task));
      if (changed) await sender.record(tx, task, attempt);
    });
  }

  const chore = startChore(`send the tasks of the topic ${sender.topic}`, SECOND, async () => {
    if (underWay.size > 0) await renewLeases(db, [...underWay.keys()]);
    for (const task of await leaseTasks(db, sender.topic)) {
      const sending = send(task).catch((error: unknown) => warn(task, error));
      underWay.set(task.id, sending.finally(() => underWay.delete(task.id)).then(chore.wake));
    }
  });

  return {
    wake: chore.wake,
    async stop() {
      await chore.stop();
      await Promise.all(underWay.values());
    },
  };
}

/** Works on the handler's topic until it is stopped. It looks for new tasks every second, and when it is woken. */
export function startHandler(handler: OutboxHandler, storage: Storage): Chore {
  if ('send' in handler) return startSending(handler, storage);
  return startChore(`handle the tasks of the topic ${handler.topic}`, SECOND, async (stopping) =>
    (await handleTasks(handler, storage, stopping)) ? { pauseMs: 0 } : undefined,
  );
}
