import { expect, test } from 'vitest';
import { FairScheduler, MAX_JOBS, roundRobin, SLOTS } from '../../../src/platform/queue/fair-scheduler.ts';

const idOf = (project, at) => `p${project}-${1000 - at}-${at}-${'0'.repeat(32)}`;
const jobsOf = (project, count) => Array.from({ length: count }, (_, at) => idOf(project, at));

/** A worker before a queue, whose front is the start of `queue`. */
function workerOf(queue) {
  const scheduler = new FairScheduler();
  const releases = [];
  return {
    /** Lists the queue, and returns the jobs that it then takes. */
    fill(most = Infinity) {
      scheduler.setWaiting(queue.toReversed());
      const taken = [];
      while (queue.length > 0 && taken.length < most) {
        const turn = scheduler.next();
        if (!turn) break;
        const [id] = queue.splice(turn.id ? queue.indexOf(turn.id) : 0, 1);
        releases.push(scheduler.hold(id, turn));
        taken.push(id);
      }
      return taken;
    },
    finish() {
      for (const release of releases.splice(0)) release();
    },
  };
}

test('a lone project gets every slot, in its order, and a newcomer need not wait for one', () => {
  const queue = jobsOf(1, 500);
  const worker = workerOf(queue);
  expect(worker.fill()).toEqual(jobsOf(1, SLOTS));
  queue.push(idOf(2, 0));
  expect(worker.fill()).toEqual([idOf(2, 0)]);
});

test('a second flood gets half, and each keeps its order', () => {
  const taken = workerOf([...jobsOf(1, 500), ...jobsOf(2, 500)]).fill();
  expect(taken).toHaveLength(SLOTS);
  for (const project of [1, 2])
    expect(taken.filter((id) => id.startsWith(`p${project}-`))).toEqual(jobsOf(project, SLOTS / 2));
});

test('with more projects than slots, each is served once before any is served twice', () => {
  const worker = workerOf(Array.from({ length: 600 }, (_, project) => jobsOf(project + 1, 3)).flat());
  const taken = [];
  while (taken.length < 600) {
    const held = worker.fill();
    expect(held.length).toBeLessThanOrEqual(MAX_JOBS);
    taken.push(...held);
    worker.finish();
  }
  expect(new Set(taken.slice(0, 600).map((id) => id.split('-')[0])).size).toBe(600);
});

test('each of 50 floods gets enough jobs to form a group', () => {
  const taken = workerOf(Array.from({ length: 50 }, (_, project) => jobsOf(project + 1, 20)).flat()).fill();
  for (const project of [1, 50]) expect(taken.filter((id) => id.startsWith(`p${project}-`))).toHaveLength(8);
});

test('batches are delivered a project at a time, oldest first', () => {
  expect(roundRobin([idOf(1, 30), idOf(1, 4), idOf(1, 200), idOf(2, 900), idOf(2, 800)])).toEqual([
    idOf(1, 4),
    idOf(2, 800),
    idOf(1, 30),
    idOf(2, 900),
    idOf(1, 200),
  ]);
});
