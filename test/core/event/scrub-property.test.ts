import { expect, test } from 'vitest';
import { normalizeEvent } from '../../../src/core/event/normalize.ts';
import { createScrubber } from '../../../src/core/event/scrub.ts';
import { eventTags } from '../../../src/core/event/tags.ts';
import { PROSE } from './scrub-texts.ts';

let seed = 20270102;
const below = (limit) => {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
};
const pick = (items) => items[below(items.length)];
const draw = (alphabet, length) => Array.from({ length }, () => pick(alphabet)).join('');

const KEYS = `password Password PASSWORD passwd PWD db_password newPassword secret client_secret api_key apiKey
  X-Api-Key access_token MAILGUN_KEY AWS_SECRET_ACCESS_KEY`.split(/\s+/);
const SPACES = ['', ' ', '  ', '\t'];
const space = () => pick(SPACES);
const quoted = (text) => pick([`"${text}"`, `'${text}'`]);

const SYNTAXES = [
  (key, secret) => `${key}${space()}${pick(['=', ':', ':=', '=>'])}${space()}${pick([secret, quoted(secret)])}`,
  (key, secret) => `${quoted(key)}${space()}${pick([':', '=>', '='])}${space()}${quoted(secret)}`,
  (key, secret) => `${key}:${pick(['\n', '\r\n'])}${space()}${secret}`,
  (key, secret) => JSON.stringify({ body: JSON.stringify({ [key]: secret }) }),
  (key, secret) => `https://a.test/in?a=1&${key}=${secret}&b=2`,
  (key, secret) => `/in?next=${encodeURIComponent(`/a?${key}=${secret}`)}`,
  (key, secret) => `UID=sa;${key}=${pick([secret, `{${secret}}`])};`,
  (key, secret) => `UPDATE u SET ${pick([`\`${key}\``, `[${key}]`, `"${key}"`])} = ${pick(['', 'N', 'E'])}'${secret}'`,
  (key, secret) => `INSERT INTO u (a,${space()}${key}) VALUES${space()}(1, NULL),${space()}('b,c', '${secret}')`,
  (_, secret) => `ALTER USER a ${pick(['WITH PASSWORD', 'IDENTIFIED BY', 'IDENTIFIED WITH b BY'])} '${secret}'`,
  (key, secret) => `<add ${pick(['key', 'name'])}=${quoted(key)} value=${quoted(secret)}/>`,
  (key, secret) => `<add value=${quoted(secret)} key=${quoted(key)}/>`,
  (key, secret) => `<a:${key}${pick(['', ' Type="b"'])}>${pick([secret, `<![CDATA[${secret}]]>`])}</a:${key}>`,
  (key, secret) => `a:1:{s:${key.length}:"${key}";s:${secret.length}:"${secret}";}`,
  (key, secret) => `[('${key}', '${secret}')]`,
  (key, secret) => `deploy --${key}${pick([' ', '='])}${secret} now`,
  (_, secret) => `${pick(['mysql -p', 'curl -u a:', 'sshpass -p ', 'docker login -p ', 'redis-cli -a '])}${secret}`,
  (_, secret) => `Authorization: ${pick(['Bearer', 'Basic', 'SSWS', 'token', 'Acme-HMAC'])} ${secret}`,
  (_, secret) => `amqp://${pick(['a', 'a@b.test', ''])}:${pick(['', 'x/', 'x#', 'x@'])}${secret}@mq.test/a`,
  (_, secret) => `jdbc:oracle:thin:a/${secret}@db:1521/a`,
  (_, secret) => `https://hooks.slack.com/services/T1/B1/${secret}`,
];

const STRUCTURES = [
  (key, secret) => ({ [key]: secret }),
  (key, secret) => ({ a: [{ [key]: { b: [secret] } }] }),
  (key, secret) => ({ a: [[key, secret]] }),
  (key, secret) => ({ a: ['Host', 'a.test', key, secret, 'Accept', '*/*'] }),
  (key, secret) => ({ a: ['signing in', `with ${key}:`, secret] }),
  (key, secret) => ({ a: ['deploy', `--${key}`, secret] }),
  (key, secret) => ({ a: { name: key, value: secret } }),
  (_, secret) => ({ a: ['/usr/bin/mysql', '-u', 'root', `-p${secret}`] }),
  (_, secret) => ({ a: ['curl', '-u', `a:${secret}`] }),
];

const all = (names, value) => Object.fromEntries(names.split(' ').map((name) => [name, value]));

/** An event with `text` in every field of text, and with what `data` makes in every free-form one. */
function eventWith(text, data) {
  const frame = () => ({
    ...all('function raw_function symbol module package filename abs_path platform addr_mode instruction_addr', text),
    vars: data(),
    data: data(),
  });
  const stack = () => ({ frames: [frame()], registers: data() });
  const mechanism = { ...all('type description source', text), meta: data(), data: data() };
  return {
    ...all('logger culprit transaction server_name site release environment checksum', text),
    fingerprint: [text],
    logentry: { message: text, formatted: text, params: [text] },
    exception: [{ ...all('type value module thread_id', text), mechanism, stacktrace: stack() }, { value: text }],
    threads: [{ ...all('id name state', text), stacktrace: stack(), raw_stacktrace: stack() }],
    template: frame(),
    csp: all('effective_directive blocked_uri document_uri referrer source_file script_sample', text),
    breadcrumbs: [{ ...all('type category level message', text), data: data() }],
    request: { headers: { Referer: text }, cookies: { a: text }, env: data(), data: data() },
    user: { ...all('id email username name', text), geo: data(), data: data() },
    tags: { note: text },
    contexts: { a: data(), [text]: { b: 1 } },
    modules: { a: text, [text]: '1.0.0' },
    extra: data(),
    sdk: data(),
    debug_meta: data(),
    errors: [all('type name reason', text)],
  };
}

const scrub = createScrubber({ enabled: true, words: [], safeFields: [], removeIps: false });
const normalized = (raw) => normalizeEvent(raw, { receivedAt: 1, eventId: 'a'.repeat(32) });
function stored(event) {
  scrub(event);
  return JSON.stringify([event, eventTags(event)]);
}

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';
/** Its middle is what must not be found, wherever a mask might stop short. */
function newSecret() {
  const core = draw(LETTERS, 8 + below(12));
  return { core, secret: `${draw(LETTERS, 1 + below(3))}${pick(['', '', '-', '_', '!', '.', '$', '*'])}${core}` };
}

test('no secret under a telling key is kept, in any syntax and any field', () => {
  const leaks = [];
  for (let round = 0; round < 20; round++) {
    for (const syntax of SYNTAXES) {
      const { core, secret } = newSecret();
      const pair = syntax(pick(KEYS), syntax === SYNTAXES.at(-1) ? core : secret);
      const text = `${pick(['', 'failed: ', 'sent\n'])}${pair}${pick(['', ' (twice)', '\nnext'])}`;
      const event = normalized(eventWith(text, () => ({ a: text, b: [[text]], [text]: 1 })));
      if (stored(event).includes(core)) leaks.push(text);
    }
    for (const structure of STRUCTURES) {
      const [key, { core, secret }] = [pick(KEYS), newSecret()];
      const event = normalized(eventWith('a', () => structure(key, secret)));
      if (stored(event).includes(core)) leaks.push(JSON.stringify(structure(key, secret)));
    }
  }
  expect(leaks).toEqual([]);
});

const ACTIONS = ['load', 'read signing', 'Could not change', 'failed to rotate the', 'Error fetching', 'cannot verify'];
const THINGS = ['password', 'secret', 'token', 'credentials', 'API key', 'client_secret', 'authorization', 'cookie'];
const CAUSES = `permission denied, network error, validation error, context canceled, vault is sealed, EOF, timeout,
  disk full, no such file or directory, Connection refused, ETIMEDOUT, 502 Bad Gateway, keychain unavailable,
  pq: relation does not exist, KeyError: 3, quota exceeded, mailer returned nothing`.split(/,\s+/);

test('ordinary prose stays whole, in any field', () => {
  const sentence = () => `${pick(['', 'sync: '])}${pick(ACTIONS)} ${pick(THINGS)}: ${pick(CAUSES)}`;
  for (const text of [...PROSE, ...Array.from({ length: 600 }, sentence)]) {
    const event = normalized(eventWith(text, () => ({ a: text, b: [text, 'c'] })));
    event.contexts = { a: event.contexts.a };
    const before = JSON.stringify([event, eventTags(event)]);
    expect(stored(event) === before, text).toBe(true);
  }
});
