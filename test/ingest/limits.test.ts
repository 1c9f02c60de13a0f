import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createGzip } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startErrata } from '../support/errata.ts';
import { envelope, errorEvent, eventEnvelope } from '../support/events.ts';

const MEGABYTE = 1024 * 1024;

let errata;
beforeAll(async () => {
  errata = await startErrata();
});
afterAll(() => errata.stop());

async function refusal(body, options) {
  const response = await errata.post(body, options);
  return `${response.status} ${response.headers.get('x-sentry-error')}`;
}

async function peakMegabytes() {
  return Number(/VmHWM:\s*(\d+)/.exec(await readFile(`/proc/${errata.web.pid}/status`, 'utf8'))[1]) / 1024;
}

test('bombs, deep nesting and 1,000 stalled connections are refused while good events are stored', async () => {
  const stalled = Array.from({ length: 1000 }, (_, n) => {
    const socket = connect(errata.web.port, '127.0.0.1')
      .on('error', () => {})
      .resume();
    const head = `POST /api/1/envelope/?sentry_key=${errata.key} HTTP/1.1\r\nHost: x\r\n`;
    socket.write(['', head, `${head}Content-Length: 99999\r\n\r\n{}`][n % 3]);
    return once(socket, 'close').catch(() => {});
  });
  const bomb = await buffer(Readable.from(Array(300).fill(Buffer.alloc(MEGABYTE))).pipe(createGzip({ level: 1 })));
  const sendBomb = () => refusal(bomb, { headers: { 'Content-Encoding': 'gzip' } });

  expect(await sendBomb()).toMatch(/^413 .*64 KiB/);
  const [bombs, nested] = await Promise.all([
    Promise.all(Array.from({ length: 20 }, sendBomb)),
    refusal(`{"extra":${'['.repeat(100_000)}${']'.repeat(100_000)}}`, { endpoint: 'store' }),
    errata.store(errorEvent('During')),
  ]);
  for (const answer of bombs) expect(answer).toMatch(/^(413|503) /);
  expect(nested).toMatch(/^400 .*256/);

  const files = Array.from({ length: 300 }, (_, n) => [{ type: 'attachment', filename: `${n}` }, randomBytes(65_000)]);
  await errata.store(errorEvent('Files'), ...files);
  await Promise.all(stalled);
  await errata.store(errorEvent('After'));
  if (process.platform === 'linux') expect(await peakMegabytes()).toBeLessThan(512);
});

test('a body, an event and an envelope each have a limit that the refusal names', async () => {
  expect(await refusal(Buffer.alloc(51 * MEGABYTE), { endpoint: 'store' })).toMatch(/^413 .*4 MiB/);
  expect(await refusal(eventEnvelope(errorEvent('Huge', { extra: { text: 'x'.repeat(5 * MEGABYTE) } })))).toMatch(
    /^413 .*4 Mi?B/,
  );
  expect(await refusal(envelope({}, ...Array(1001).fill([{ type: 'session' }, {}])))).toMatch(/^413 .*1,?000/);
});
