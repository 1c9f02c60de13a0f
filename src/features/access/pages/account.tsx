import type { VNode } from 'preact';
import { DAY } from '../../../platform/base/time.ts';
import { Section, Table } from '../../../ui/parts/basics.tsx';
import { Field, Form, Submit } from '../../../ui/parts/forms.tsx';
import { Page, PublicPage } from '../../../ui/parts/layout.tsx';
import { localPath, type PageRequest } from '../../../ui/request.ts';
import type { Redirect, Site } from '../../../ui/site.ts';
import { SESSION_MS } from '../accounts.ts';
import {
  changeOwnPassword,
  checkFirstRunLink,
  createFirstAdmin,
  isFirstRun,
  type Login,
  logIn,
  logOut,
} from '../operations/login.ts';
import { SHORTEST_PASSWORD } from '../passwords.ts';

const EMAIL = <Field label="Email" name="email" autocomplete="username" required autofocus />;

function NewPassword({ label }: { label: string }): VNode {
  return (
    <Field
      secret
      required
      label={`${label} (${SHORTEST_PASSWORD} characters or more)`}
      name="password"
      autocomplete="new-password"
      minLength={SHORTEST_PASSWORD}
    />
  );
}

async function showLogin(request: PageRequest): Promise<VNode> {
  return (
    <PublicPage title="Log in">
      {(await request.run(isFirstRun, {})) && (
        <p class="message">
          There is no user yet. Open the one-time link that the server printed when it started, or run{' '}
          <code>errata user create EMAIL</code>
        </p>
      )}
      <Form to="/login" class="stack" values={{ next: request.field('next') || request.query('next') }}>
        {EMAIL}
        <Field secret required label="Password" name="password" autocomplete="current-password" />
        <Submit>Log in</Submit>
      </Form>
    </PublicPage>
  );
}

async function showFirstRun(request: PageRequest): Promise<VNode> {
  const token = request.field('token') || request.query('token');
  await request.run(checkFirstRunLink, { token });
  return (
    <PublicPage title="Create the first admin">
      <Form to="/setup" class="stack" values={{ token, back: '/setup' }}>
        {EMAIL}
        <NewPassword label="Password" />
        <Submit>Create admin</Submit>
      </Form>
    </PublicPage>
  );
}

const SHORTCUTS = [
  ['/', 'Search'],
  ['j k', 'Next and previous issue in a list'],
  ['x', 'Select that issue'],
  ['r i u', 'Resolve, ignore, reopen'],
  ['[ ]', 'Previous and next event, or page'],
] as const;

function showAccount({ user }: PageRequest): VNode {
  return (
    <Page title="Account" narrow>
      <h1>
        {user.email} <small>{user.role}</small>
      </h1>
      <Section title="Change your password">
        <Form to="/account" class="row">
          {/* Tells a password manager whose password this is. */}
          <input type="text" autocomplete="username" value={user.email} hidden />
          <Field secret required label="Current password" name="current" autocomplete="current-password" />
          <NewPassword label="New password" />
          <Submit>Change password</Submit>
        </Form>
      </Section>
      <Section title="Keyboard shortcuts">
        <Table
          rows={[...SHORTCUTS]}
          columns={{ Does: ([, does]) => does, Keys: ([keys]) => keys.split(' ').map((key) => <kbd>{key}</kbd>) }}
        />
      </Section>
    </Page>
  );
}

const clientOf = (request: PageRequest) => ({ address: request.http.ip ?? '', browser: request.cookie('browser') });

function keepLogin(request: PageRequest, { session, browser }: Login): void {
  request.setCookie('session', session, SESSION_MS);
  request.setCookie('browser', browser, 365 * DAY);
}

async function submitLogin(request: PageRequest): Promise<Redirect> {
  keepLogin(request, await request.run(logIn, { ...request.form('email', 'password'), client: clientOf(request) }));
  return { to: localPath(request.field('next')) };
}

async function submitFirstAdmin(request: PageRequest): Promise<Redirect> {
  keepLogin(request, await request.run(createFirstAdmin, request.form('token', 'email', 'password')));
  return { to: '/issues/' };
}

async function submitPassword(request: PageRequest): Promise<Redirect> {
  const input = { ...request.form('current', 'password'), client: clientOf(request) };
  keepLogin(request, await request.run(changeOwnPassword, input));
  return { to: '/account', notice: 'Your password is changed, and your other sessions have ended.' };
}

export function register(site: Site): void {
  site.page('public', '/login', showLogin);
  site.form('public', '/login', submitLogin, showLogin);
  site.page('public', '/setup', showFirstRun);
  site.form('public', '/setup', submitFirstAdmin, showFirstRun);
  site.page('account', '/account', showAccount);
  site.form('account', '/account', submitPassword, showAccount);
  site.form('account', '/logout', async (request) => {
    await request.run(logOut, { session: request.takeCookie('session') });
    return { to: '/login' };
  });
}
