import type { VNode } from 'preact';
import {
  changePassword,
  changeRole,
  createUser,
  getUser,
  listUsers,
  removeUser,
  USER_ROLES,
  type User,
} from '../../db/users.ts';
import { parseChoice } from '../../settings/values.ts';
import { AdminPage } from '../parts/admin-page.tsx';
import { Badge, Section, ShownOnce, Table, Time } from '../parts/basics.tsx';
import { Action, captioned, Field, Form, Select, Submit } from '../parts/forms.tsx';
import { generatePassword, hashPassword } from '../passwords.ts';
import type { Site } from '../site.ts';
import type { Visit } from '../visit.ts';

function UserActions({ user: { email, role } }: { user: User }): VNode {
  const other = role === 'admin' ? 'member' : 'admin';
  return (
    <>
      <Action to="/admin/users/role" values={{ user: email, role: other }}>
        Make {other}
      </Action>
      <Action to="/admin/users/password" values={{ user: email }} confirm={`Replace the password of ${email}?`}>
        Reset password
      </Action>
      <Action to="/admin/users/remove" values={{ user: email }} confirm={`Remove ${email}?`}>
        Remove
      </Action>
    </>
  );
}

async function showUsers(visit: Visit, made?: { email: string; password: string }): Promise<VNode> {
  return (
    <AdminPage title="Users">
      {made && <ShownOnce what={`the password of ${made.email}`} secret={made.password} />}
      <Table
        rows={await listUsers(visit.db)}
        columns={{
          Email: (user) => user.email,
          Role: (user) => <Badge kind={user.role} />,
          'Last login': (user) => (user.last_login_at ? <Time at={user.last_login_at} /> : 'never'),
          Actions: (user) => (user.id === visit.user.id ? <span class="quiet">you</span> : <UserActions user={user} />),
        }}
      />
      <Section title="New user" aside={<small>A member triages, but changes no settings or users.</small>}>
        <Form to="/admin/users" class="row">
          <Field label="Email" name="email" autocomplete="off" required />
          <Select label="Role" name="role" value="member" options={captioned(USER_ROLES)} />
          <Submit>Create user</Submit>
        </Form>
      </Section>
    </AdminPage>
  );
}

const namedUser = (visit: Visit): Promise<User> => getUser(visit.db, visit.field('user'));

export function addUserPages(site: Site): void {
  site.page('admin', '/admin', showUsers);
  site.form(
    'admin',
    '/admin/users',
    async (visit) => {
      const password = generatePassword();
      const role = parseChoice(visit.field('role'), USER_ROLES);
      const { email } = await createUser(visit.db, {
        email: visit.field('email'),
        role,
        passwordHash: await hashPassword(password),
      });
      return showUsers(visit, { email, password });
    },
    showUsers,
  );
  site.form('admin', '/admin/users/password', async (visit) => {
    const [user, password] = [await namedUser(visit), generatePassword()];
    await changePassword(visit.db, user, await hashPassword(password));
    return showUsers(visit, { email: user.email, password });
  });
  site.form('admin', '/admin/users/role', async (visit) => {
    await changeRole(visit.db, await namedUser(visit), parseChoice(visit.field('role'), USER_ROLES));
    return { notice: 'The role is changed.' };
  });
  site.form('admin', '/admin/users/remove', async (visit) => {
    await removeUser(visit.db, await namedUser(visit));
    return { notice: 'The user is removed.' };
  });
}
