import { execFile } from 'node:child_process';
import { readdir, readFile, rm, utimes, writeFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { createBatch, inlineBytes, newOrigin, readItems, readLabel } from '../../../src/platform/queue/batch.ts';
import { scanSegment } from '../../../src/platform/queue/segment.ts';
import { SegmentWriter } from '../../../src/platform/queue/segment-writer.ts';
import { Spool } from '../../../src/platform/queue/spool.ts';
import { SpoolDrainer } from '../../../src/platform/queue/spool-drainer.ts';
import { remove, temporaryDirectory } from '../../support/postgres.ts';

const STACK = Buffer.from('{"frames":"shared"}');
const eventOf = (id, template = STACK) => ({ id, receivedAt: 5, template, fills: Buffer.from(`["${id}"]`) });
const itemsOf = ({ data }) => readItems(data, inlineBytes(data));
const idsOf = (batches) => batches.flatMap((batch) => itemsOf(batch).events.map(({ id }) => id)).sort();

async function setUp() {
  const dataDir = await temporaryDirectory();
  onTestFinished(() => remove(dataDir));
  const spool = new Spool(dataDir);
  const writer = new SegmentWriter(spool, () => {});
  return {
    dataDir,
    spool,
    writer,
    append: (projectId, id, origin) => writer.append({ projectId, items: { events: [eventOf(id)] }, origin }),
    segment: async () => spool.path('queue', (await spool.segments('queue'))[0]),
    /** What another process, which finds every segment abandoned, gives the queue. */
    async recover() {
      for (const name of await spool.segments('queue')) await utimes(spool.path('queue', name), 0, 0);
      const batches = [];
      const add = async (batch) => batches.push(batch);
      await new SpoolDrainer({ spool: new Spool(dataDir) }, { byRanges: false, add }).drain();
      return batches.sort((a, b) => a.id.localeCompare(b.id));
    },
  };
}

test('a template travels once a batch, and its events share one Buffer again', () => {
  const events = [eventOf('a'), eventOf('b', Buffer.from('{}')), eventOf('c'), eventOf('d', Buffer.from(STACK))];
  const items = { events, outcomes: [{ count: 1 }] };
  const batch = createBatch(1, items);
  const read = itemsOf(batch);
  expect(read).toEqual(items);
  expect(read.events[2].template).toBe(read.events[0].template);
  const copied = createBatch(1, { ...items, events: events.with(2, eventOf('c', Buffer.from(STACK))) });
  expect(copied.data.size - batch.data.size).toBe(STACK.length + 1);
  expect(() => itemsOf({ data: { ...batch.data, v: 3 } })).toThrow('Upgrade Errata');
});

test('a segment has one batch for each project, with its template once and the same id after a crash', async () => {
  const { spool, writer, append, segment, recover } = await setUp();
  const origin = newOrigin(1);
  await Promise.all([append(1, 'a'), append(2, 'b'), append(1, 'c'), append(1, 'timed out', origin)]);
  await append(1, 'd');
  const path = await segment();
  const bytes = await readFile(path);
  expect(bytes.toString().split('shared')).toHaveLength(4);

  await writer.seal();
  const sealed = await recover();
  expect(sealed.map((batch) => idsOf([batch])).sort()).toEqual([['a', 'c', 'd'], ['b'], ['timed out']]);
  expect(sealed.map(({ id }) => readLabel(id).uuid)).toContain(origin.uuid);
  expect(await spool.waiting()).toEqual([]);

  await writeFile(path, bytes);
  expect(await recover()).toEqual(sealed);
});

test('a segment that is cut at any byte keeps every record before the cut', async () => {
  const { writer, append, segment } = await setUp();
  const ends = [];
  for (const id of ['a', 'b', 'c']) {
    await append(1, id);
    ends.push((await readFile(await segment())).length);
  }
  const bytes = await readFile(await segment());
  await writer.seal();
  for (let cut = 0; cut <= bytes.length; cut++) {
    for (const tail of [Buffer.alloc(0), Buffer.alloc(300)]) {
      const { batches, isDamaged } = scanSegment(Buffer.concat([bytes.subarray(0, cut), tail]));
      expect([batches[0]?.events ?? 0, isDamaged]).toEqual([ends.filter((end) => end <= cut).length, false]);
    }
  }
});

test("damage within a segment is reported and kept, and costs no other project's events", async () => {
  const { spool, writer, append, segment, recover } = await setUp();
  for (const [projectId, id] of [
    [1, 'a'],
    [1, 'spoilt'],
    [2, 'b'],
    [1, 'after'],
  ])
    await append(projectId, id);
  const path = await segment();
  const bytes = await readFile(path);
  bytes[bytes.indexOf('spoilt')] ^= 1;
  await writeFile(path, bytes);
  expect(idsOf(await recover())).toEqual(['a', 'b']);
  const [{ id, reason }] = await spool.failed();
  expect([reason, await readFile(spool.path('error', id))]).toEqual([expect.stringContaining('damaged'), bytes]);
  await writer.seal();
});

test('a writer whose segment is taken or deleted goes on in a new one', async () => {
  const { spool, writer, append, recover } = await setUp();
  await append(1, 'a');
  const taken = await recover();
  await append(1, 'b');
  await writer.seal();
  expect([idsOf(taken), idsOf(await recover())]).toEqual([['a'], ['b']]);

  await append(1, 'deleted');
  await rm(spool.path('queue'), { recursive: true });
  await append(1, 'c');
  await writer.seal();
  expect(idsOf(await recover())).toEqual(['c']);
  expect(await readdir(spool.path('processing'))).toEqual([]);
});

test('a write that the disk takes only in part is refused, and leaves nothing behind', async () => {
  const { dataDir, recover } = await setUp();
  const source = new URL('../../../dist/platform/queue/', import.meta.url);
  const program = `
    const { Spool } = await import('${source}spool.js');
    const { SegmentWriter } = await import('${source}segment-writer.js');
    const writer = new SegmentWriter(new Spool(process.argv[1]), () => {});
    const append = (projectId, id, size) => writer.append({ projectId, items: { events: [
      { id, receivedAt: 5, template: Buffer.from('{}'), fills: Buffer.alloc(size, 'x') }] } }).then(() => 200, () => 503);
    console.log(await append(1, 'a', 9), ...await Promise.all([append(2, 'b', 9), append(1, 'c', 99999)]), await append(1, 'd', 9));
    await writer.seal();`;
  const limited = [
    '-c',
    'ulimit -f 8; exec "$@"',
    'sh',
    process.execPath,
    '--input-type=module',
    '-e',
    program,
    dataDir,
  ];
  expect((await promisify(execFile)('sh', limited)).stdout).toBe('200 503 503 200\n');
  expect(idsOf(await recover())).toEqual(['a', 'd']);
});
