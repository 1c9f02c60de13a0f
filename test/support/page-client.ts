import { createUser } from '../../src/features/access/operations/users.ts';

export const PASSWORD = 'correct horse battery';

export const addUser = (errata, email, role) => errata.operate(createUser, { email, role, password: PASSWORD });

/** Keeps cookies and the form token as a browser would, and follows no redirect. */
export function newClient(url, always = {}) {
  const cookies = new Map();
  let csrf = '';
  async function send(path, { headers, ...options } = {}) {
    const cookie = [...cookies].map((pair) => pair.join('=')).join('; ');
    const response = await fetch(url + path, {
      redirect: 'manual',
      headers: { cookie, ...always, ...headers },
      ...options,
    });
    for (const line of response.headers.getSetCookie()) cookies.set(...line.split(';')[0].split('='));
    const text = await response.text();
    csrf = /name="csrf" value="(\w+)"/.exec(text)?.[1] ?? csrf;
    return { status: response.status, headers: response.headers, location: response.headers.get('location'), text };
  }
  const post = (path, fields = {}, headers = {}) => {
    const pairs = Object.entries({ csrf, ...fields }).flatMap(([name, values]) =>
      [values].flat().map((value) => [name, value]),
    );
    return send(path, { method: 'POST', body: new URLSearchParams(pairs), headers });
  };
  async function logIn(email, password = PASSWORD) {
    const response = await post('/login', { email, password });
    if (response.status === 303) await send('/account');
    return response;
  }
  return { cookies, get: send, post, logIn };
}

/** A client that is logged in as a new user. */
export async function loggedIn(errata, email, role) {
  await addUser(errata, email, role);
  const client = newClient(errata.url);
  await client.logIn(email);
  return client;
}

/** Logs a Playwright page in through the form. */
export async function logInPage(page, email) {
  await page.getByLabel('Email').fill(email);
  await page.getByLabel('Password').fill(PASSWORD);
  await page.getByRole('button', { name: 'Log in' }).click();
  await page.getByRole('navigation', { name: 'Main' }).waitFor();
}
