import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { changeRole, getUser, removeUser } from '../../../src/features/access/operations/users.ts';
import { runErrata, startErrata } from '../../support/errata.ts';
import { addUser, loggedIn, newClient, PASSWORD } from '../../support/page-client.ts';
import { waitFor } from '../../support/wait.ts';

let errata;
/** A second web node, behind an https proxy and under a prefix. */
let node;
beforeAll(async () => {
  errata = await startErrata({ env: { ERRATA_TRUST_PROXY: 'loopback' } });
  node = await errata.start({ role: 'web', env: { ERRATA_PUBLIC_URL: 'https://errors.example.com/errata' } });
});
afterAll(() => errata.stop());

const from = (address, url = errata.url) => newClient(url, { 'X-Forwarded-For': address });
const isLoggedIn = async (client) => (await client.get('/account')).status === 200;

test("any node's link creates one admin on any node, and then every link is dead", async () => {
  const tokenOf = (process) => waitFor(() => /setup\?token=(\w+)/.exec(process.output())?.[1]);
  const tokens = [await tokenOf(errata.web), await tokenOf(node)];
  const setUp = (token, email, password = PASSWORD) => newClient(node.url).post('/setup', { token, email, password });

  expect((await setUp('guess', 'eve@example.com')).status).toBe(403);
  expect(await setUp(tokens[0], 'ada@example.com', 'short')).toMatchObject({
    status: 400,
    text: expect.stringContaining('value="ada@example.com"'),
  });
  expect((await errata.run('user', 'create', 'm@example.com', '--role', 'member')).stderr).toContain(
    'must be an admin',
  );

  const replies = await Promise.all(tokens.map((token) => setUp(token, 'Ada@Example.com ')));
  expect(replies.map(({ status }) => status).sort()).toEqual([303, 403]);
  expect((await setUp(tokens[1], 'late@example.com')).status).toBe(403);
  expect(await errata.query('SELECT email, role FROM internal.users')).toEqual([
    { email: 'ada@example.com', role: 'admin' },
  ]);
});

describe('errata user', () => {
  test('takes a password from an option or standard input, or makes one', async () => {
    const printed = await errata.cli('user', 'create', 'made@example.com');
    expect(printed).toContain('Created member');
    expect((await from('192.0.2.1').logIn('made@example.com', /Password: (\w+)/.exec(printed)[1])).status).toBe(303);

    const piped = await runErrata(['user', 'create', 'piped@example.com', '--password-stdin'], errata.env, {
      input: '\ufeffcafe\u0301 au lait\r\n',
    });
    expect(piped.stdout).not.toContain('Password');
    expect((await from('192.0.2.1').logIn('PIPED@example.com', 'caf\u00e9 au lait')).status).toBe(303);
    expect(await errata.cli('user', 'list', '--json')).not.toMatch(/argon2/);
  });

  test('a reset and a removal end the sessions', async () => {
    const client = await loggedIn(errata, 'leaver@example.com');
    await errata.cli('user', 'reset-password', 'leaver@example.com', '--password', 'another password');
    expect(await isLoggedIn(client)).toBe(false);
    expect((await client.logIn('leaver@example.com')).status).toBe(401);
    await client.logIn('leaver@example.com', 'another password');
    expect(await isLoggedIn(client)).toBe(true);
    await errata.cli('user', 'remove', 'leaver@example.com');
    expect(await isLoggedIn(client)).toBe(false);
  });

  test('the last admin stays, even when two go at once', async () => {
    const ada = await errata.operate(getUser, { email: 'ada@example.com' });
    await expect(errata.operate(removeUser, ada)).rejects.toThrow('the last admin');
    const admins = [ada, await addUser(errata, 'second@example.com', 'admin')];
    const results = await Promise.allSettled(
      admins.map((admin) => errata.operate(changeRole, { ...admin, role: 'member' })),
    );
    expect(results.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  });
});

describe('sessions', () => {
  test('are stored hashed, and end on logout and with age', async () => {
    const client = await loggedIn(errata, 'hashed@example.com');
    const token = client.cookies.get('errata_session');
    const [stored] = await errata.query(
      'SELECT password_hash FROM internal.sessions JOIN internal.users ON id = user_id WHERE token_hash = sha256($1)',
      [Buffer.from(token)],
    );
    expect(stored.password_hash).toMatch(/^\$argon2id\$/);
    await client.post('/logout');
    client.cookies.set('errata_session', token);
    expect(await isLoggedIn(client)).toBe(false);

    await client.logIn('hashed@example.com');
    await errata.query('UPDATE internal.sessions SET expires_at = now()');
    expect(await isLoggedIn(client)).toBe(false);
  });

  test('changing your password takes the old one, and ends only your other sessions', async () => {
    const client = await loggedIn(errata, 'changer@example.com');
    const other = newClient(errata.url);
    await other.logIn('changer@example.com');
    expect((await client.post('/account', { current: 'wrong', password: 'a new password' })).status).toBe(400);
    expect(await isLoggedIn(other)).toBe(true);
    await client.post('/account', { current: PASSWORD, password: 'a new password' });
    expect([await isLoggedIn(client), await isLoggedIn(other)]).toEqual([true, false]);
  });

  test('cookies are Secure and within the prefix only where the public URL says so', async () => {
    const cookieOf = async (url) => (await newClient(url).logIn('ada@example.com')).headers.getSetCookie()[0];
    expect(await cookieOf(`${node.url}/errata`)).toMatch(/Path=\/errata;.*HttpOnly; Secure; SameSite=Lax/);
    expect(await cookieOf(errata.url)).toMatch(/Path=\/;.*HttpOnly; SameSite=Lax/);
  });

  test.each([
    [{ Origin: 'https://other.example' }, 403],
    [{ Origin: 'null' }, 403],
    [{ 'Sec-Fetch-Site': 'same-site' }, 403],
    [{ Origin: 'https://errors.example.com' }, 303],
  ])('a login with %o is answered %i', async (headers, status) => {
    expect((await newClient(node.url, headers).logIn('ada@example.com')).status).toBe(status);
  });

  test.each(['//other.example', '/\\other.example', '/\t/other.example', 'https://other.example'])(
    'a login does not lead on to %j',
    async (next) => {
      const { location } = await newClient(errata.url).post('/login', {
        email: 'ada@example.com',
        password: PASSWORD,
        next,
      });
      expect(location).toBe('/issues/');
    },
  );
});

describe('wrong passwords', () => {
  const guess = async (client, email) => (await client.logIn(email, 'wrong')).status;
  const times = (count, work) => Promise.all(Array.from({ length: count }, (_, index) => work(index)));

  test.each(['target@example.com', 'nobody@example.com'])('for %s are limited across nodes', async (email) => {
    if (email.startsWith('target')) await addUser(errata, email);
    const statuses = await times(14, (index) => guess(newClient(index % 2 ? node.url : errata.url, {}), email));
    expect(statuses.sort()).toEqual([...Array(10).fill(401), ...Array(4).fill(429)]);
  });

  test('lock out neither other people, nor other addresses, nor for ever', async () => {
    expect((await newClient(errata.url).logIn('target@example.com')).status).toBe(429);
    expect((await newClient(errata.url).logIn('ada@example.com')).status).toBe(303);
    expect((await from('192.0.2.7').logIn('target@example.com')).status).toBe(303);
    await errata.query('UPDATE internal.login_attempts SET expires_at = now()');
    expect((await newClient(errata.url).logIn('target@example.com')).status).toBe(303);
  });

  test("from many addresses are limited too, but the owner's browser gets in", async () => {
    const owner = await loggedIn(errata, 'owner@example.com');
    await times(100, (index) => guess(from(`198.51.100.${index}`), 'owner@example.com'));
    expect(await guess(from('192.0.2.9'), 'owner@example.com')).toBe(429);
    expect((await owner.logIn('owner@example.com')).status).toBe(303);
  });
});
