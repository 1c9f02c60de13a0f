import type { VNode } from 'preact';
import { UserError } from '../../base/errors.ts';
import { endSession, isFirstRunToken } from '../../db/sessions.ts';
import { changePassword, createUser, hasUsers } from '../../db/users.ts';
import { checkPassword, logIn } from '../login.ts';
import { Section, Table } from '../parts/basics.tsx';
import { Field, Form, Submit } from '../parts/forms.tsx';
import { Door, Page } from '../parts/layout.tsx';
import { hashPassword, SHORTEST_PASSWORD } from '../passwords.ts';
import { Refused } from '../refused.ts';
import type { Redirect, Site } from '../site.ts';
import { localPath, type Visit } from '../visit.ts';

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

async function showLogin(visit: Visit): Promise<VNode> {
  return (
    <Door title="Log in">
      {!(await hasUsers(visit.db)) && (
        <p class="message">
          There is no user yet. Open the one-time link that the server printed when it started, or run{' '}
          <code>errata user create EMAIL</code>
        </p>
      )}
      <Form to="/login" class="stack" values={{ next: visit.field('next') || visit.query('next') }}>
        {EMAIL}
        <Field secret required label="Password" name="password" autocomplete="current-password" />
        <Submit>Log in</Submit>
      </Form>
    </Door>
  );
}

async function firstRunToken(visit: Visit): Promise<string> {
  const token = visit.field('token') || visit.query('token');
  if (await hasUsers(visit.db))
    throw new Refused(403, 'This link has been used: the first admin exists. Log in instead.');
  if (!(await isFirstRunToken(visit.db, token))) {
    throw new Refused(403, 'This is not the link that the server printed when it started. Copy all of it.');
  }
  return token;
}

async function showFirstRun(visit: Visit): Promise<VNode> {
  return (
    <Door title="Create the first admin">
      <Form to="/setup" class="stack" values={{ token: await firstRunToken(visit), back: '/setup' }}>
        {EMAIL}
        <NewPassword label="Password" />
        <Submit>Create admin</Submit>
      </Form>
    </Door>
  );
}

async function createFirstAdmin(visit: Visit): Promise<Redirect> {
  await firstRunToken(visit);
  const passwordHash = await hashPassword(visit.field('password'));
  const { id } = await createUser(visit.db, { email: visit.field('email'), passwordHash, onlyIfFirst: true });
  await logIn(visit, { id, password_hash: passwordHash });
  return { to: '/issues/' };
}

const SHORTCUTS = [
  ['/', 'Search'],
  ['j k', 'Next and previous issue in a list'],
  ['x', 'Select that issue'],
  ['r i u', 'Resolve, ignore, reopen'],
  ['[ ]', 'Previous and next event, or page'],
] as const;

function showAccount({ user }: Visit): VNode {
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

async function changeOwnPassword(visit: Visit): Promise<Redirect> {
  const { db, user } = visit;
  if (!(await checkPassword(visit, user.email, visit.field('current'))))
    throw new UserError('The current password is wrong');
  const passwordHash = await hashPassword(visit.field('password'));
  await changePassword(db, user, passwordHash);
  await logIn(visit, { id: user.id, password_hash: passwordHash });
  return { to: '/account', notice: 'Your password is changed, and your other sessions have ended.' };
}

async function submitLogin(visit: Visit): Promise<Redirect> {
  await logIn(visit, await checkPassword(visit, visit.field('email'), visit.field('password')));
  return { to: localPath(visit.field('next')) };
}

export function addAccountPages(site: Site): void {
  site.page('anyone', '/login', showLogin);
  site.form('anyone', '/login', submitLogin, showLogin);
  site.page('anyone', '/setup', showFirstRun);
  site.form('anyone', '/setup', createFirstAdmin, showFirstRun);
  site.page('member', '/account', showAccount);
  site.form('member', '/account', changeOwnPassword, showAccount);
  site.form('member', '/logout', async (visit) => {
    await endSession(visit.db, visit.takeCookie('session'));
    return { to: '/login' };
  });
}
