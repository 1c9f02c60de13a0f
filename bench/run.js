import { execSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { Command, Option } from 'commander';
import { forgetSettledHours } from '../src/features/release-health/queries/counted.ts';
import { startErrata } from '../test/support/errata.ts';
import { errorEvent } from '../test/support/events.ts';
import { startPostgres } from '../test/support/postgres.ts';
import { waitFor } from '../test/support/wait.ts';
import { eventMaker, SIZES } from './events.js';
import { createConnection, encodeRequest } from './sender.js';
import { sessionMaker } from './sessions.js';

const options = new Command('npm run bench --')
  .description('Times how fast events are stored. Without --dsn it starts a fresh Errata of its own.')
  .addOption(new Option('--size <size>').choices(Object.keys(SIZES)).default('typical'))
  .addOption(new Option('--endpoint <endpoint>').choices(['envelope', 'store']).default('envelope'))
  .addOption(new Option('--mode <mode>').choices(['default', 'scaled']).default('default'))
  .option('--events <count>', 'how many to send', Number, 20_000)
  .option('--sessions [count]', 'send sessions, this many a request, and time an error each second', Number)
  .option('--issues <count>', 'how many bugs they come from', Number, 200)
  .option('--fixed-message', "give a bug's events one message, for servers that group by it")
  .option('--projects <count>', 'spread the events over this many projects, each with an alert', Number, 1)
  .option('--connections <count>', 'how many requests at once', Number, 64)
  .option('--rate <per second>', 'send at this pace, and time how soon an event can be read', Number)
  .option('--seconds <count>', 'send for this long, making events as it goes and leaving them uncompressed', Number)
  .option('--dsn <dsn>', 'aim at a running server on loopback')
  .option('--count <command>', 'with --dsn: a shell command that prints how many events it has stored')
  .parse()
  .opts();
const perRequest = Number(options.sessions ?? 1);
if (options.sessions && options.endpoint === 'store') throw new Error('Sessions go only in envelopes');

/** Each has a webhook for new issues, which leads to a receiver in this process. */
async function addProjects(errata, receiverUrl) {
  const dsns = [];
  for (let n = 0; n < options.projects; n++) {
    const { slug, dsn } = await errata.project();
    await errata.cli('alert', 'add', slug, 'webhook', receiverUrl);
    dsns.push(dsn);
  }
  return dsns;
}

async function ownTarget() {
  const postgres = options.mode === 'scaled' ? await startPostgres() : undefined;
  const env = { ERRATA_ALERT_ALLOW: '127.0.0.1', ...(postgres && { DATABASE_URL: postgres.url }) };
  const errata = await startErrata({ mode: options.mode, env });
  const receiver = createServer((request, response) => request.resume().on('end', () => response.end())).unref();
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  const value = async (query) => Number(Object.values((await errata.query(query))[0])[0]);
  const pids = [errata.web, errata.worker].flatMap((each) => each?.pid ?? []);
  const kilobytes = () => execSync(`ps -o rss= -p ${pids}`, { encoding: 'utf8' }).trim().split(/\s+/);
  return {
    dsns:
      options.projects > 1 ? await addProjects(errata, `http://127.0.0.1:${receiver.address().port}/`) : [errata.dsn],
    stored: () =>
      value(
        options.sessions
          ? 'SELECT coalesce(sum(sessions), 0) FROM release_health'
          : 'SELECT coalesce(sum(times_seen), 0) FROM issues',
      ),
    storeError: options.sessions ? () => errata.store(errorEvent('Probe')) : undefined,
    /** The size of the sessions' tables after the step that their hours would get in six days. */
    async settledBytes() {
      await errata.query(`UPDATE internal.counted_sessions SET hour = hour - interval '7 days'`);
      await forgetSettledHours(errata.db);
      return value(
        `SELECT pg_total_relation_size('internal.session_counts') + pg_total_relation_size('internal.counted_sessions')`,
      );
    },
    diskBytes: () => value('SELECT pg_database_size(current_database())'),
    megabytes: () => Math.round(kilobytes().reduce((sum, each) => sum + Number(each), 0) / 1024),
    stop: () => errata.stop().then(() => postgres?.stop()),
  };
}

function givenTarget() {
  if (!/^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(options.dsn).hostname))
    throw new Error('The DSN must be on loopback');
  if (options.projects > 1) throw new Error('--projects needs a server of its own, so leave out --dsn');
  if (!options.count) throw new Error('--dsn needs --count, since the clock runs until the events are stored');
  return { dsns: [options.dsn], stored: async () => Number(execSync(options.count, { encoding: 'utf8' })) };
}

/** Returns a function that gives the next request, or nothing at the end. */
function prepareRequests(dsns) {
  const make = (options.sessions ? sessionMaker : eventMaker)(options);
  const payloadOf = (n) =>
    options.sessions ? Array.from({ length: perRequest }, (_, at) => make(n * perRequest + at)) : make(n);
  const encode = (n) =>
    encodeRequest(dsns[n % dsns.length], payloadOf(n), { endpoint: options.endpoint, compress: !options.seconds });
  if (options.seconds) return (n, elapsedMs) => (elapsedMs < options.seconds * 1000 ? encode(n) : undefined);
  const prepared = Array.from({ length: Math.ceil(options.events / perRequest) }, (_, n) => encode(n));
  return (n) => prepared[n];
}

const percentile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)]?.toFixed(1);

async function measure(target) {
  const dsns = target.dsns.map((dsn) => new URL(dsn));
  const requestAt = prepareRequests(dsns);
  await target.storeError?.();
  const before = { stored: await target.stored(), disk: await target.diskBytes?.(), megabytes: target.megabytes?.() };
  const [replyMs, readableMs, errorMs, memory, backlog] = [[], [], [], [], []];
  let [next, accepted, sending] = [0, 0, true];
  const start = performance.now();

  const untilStored = (count) =>
    waitFor(async () => (await target.stored()) - before.stored >= count, { timeout: 600_000 });
  async function send() {
    const connection = createConnection(dsns[0]);
    for (;;) {
      const n = next++;
      if (options.rate && (options.seconds || n * perRequest < options.events))
        await delay(Math.max(0, start + (n * perRequest * 1000) / options.rate - performance.now()));
      const request = requestAt(n, performance.now() - start);
      if (!request) return connection.close();
      const sentAt = performance.now();
      if ((await connection.send(request)) === 200) accepted += perRequest;
      replyMs.push(performance.now() - sentAt);
    }
  }
  async function watch() {
    while (sending) {
      memory.push(target.megabytes?.());
      const askedAt = performance.now();
      if (target.storeError) errorMs.push(await target.storeError().then(() => performance.now() - askedAt));
      if (options.seconds) backlog.push(accepted - ((await target.stored()) - before.stored));
      if (options.rate) readableMs.push(await untilStored(accepted).then(() => performance.now() - askedAt));
      await delay(1000);
    }
  }

  const watching = watch();
  await Promise.all(Array.from({ length: options.connections }, send));
  sending = false;
  await untilStored(accepted);
  const seconds = (performance.now() - start) / 1000;
  await watching;

  return {
    'sent, accepted': `${replyMs.length * perRequest}, ${accepted}`,
    'stored a second': Math.round(accepted / seconds),
    'reply p50, p99': `${percentile(replyMs, 0.5)} ms, ${percentile(replyMs, 0.99)} ms`,
    'readable within': options.rate && `${percentile(readableMs, 1)} ms`,
    'backlog at most':
      options.seconds && `${((Math.max(...backlog) * seconds) / accepted).toFixed(1)} seconds of events`,
    'error saved in': target.storeError && `${percentile(errorMs, 0.5)} ms, at most ${percentile(errorMs, 1)} ms`,
    'memory idle': before.megabytes && `${before.megabytes} MB`,
    'memory under load': before.megabytes && `${peaks(memory).join(', ')} MB (the peak of each stretch of the run)`,
    'disk an event': before.disk && `${Math.round(((await target.diskBytes()) - before.disk) / accepted)} bytes`,
    'disk once settled': target.storeError && `${Math.round((await target.settledBytes()) / 1024)} KB`,
  };
}

function peaks(samples) {
  const length = Math.ceil(samples.length / 10);
  return Array.from({ length: Math.ceil(samples.length / length) }, (_, at) =>
    Math.max(...samples.slice(at * length, (at + 1) * length)),
  );
}

const target = options.dsn ? givenTarget() : await ownTarget();
try {
  for (const [name, value] of Object.entries(await measure(target)))
    if (value) console.log(`${name.padEnd(20)}${value}`);
} finally {
  await target.stop?.();
}
