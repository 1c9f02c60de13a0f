import type { VNode } from 'preact';
import { ROLES, type Role } from '../../../platform/operations/permissions.ts';
import { AdminPage } from '../../../ui/parts/admin-page.tsx';
import { Badge, Section, ShownOnce, Table, Time } from '../../../ui/parts/basics.tsx';
import { Action, captioned, Field, Form, Select, Submit } from '../../../ui/parts/forms.tsx';
import type { PageRequest } from '../../../ui/request.ts';
import type { Site } from '../../../ui/site.ts';
import { changeRole, createUser, listUsers, removeUser, resetPassword } from '../operations/users.ts';

function UserActions({ email, role }: { email: string; role: Role }): VNode {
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

async function showUsers(request: PageRequest, made?: { email: string; generated?: string }): Promise<VNode> {
  return (
    <AdminPage title="Users">
      {made?.generated && <ShownOnce what={`the password of ${made.email}`} secret={made.generated} />}
      <Table
        rows={await request.run(listUsers, {})}
        columns={{
          Email: (user) => user.email,
          Role: (user) => <Badge kind={user.role} />,
          'Last login': (user) => (user.last_login_at ? <Time at={user.last_login_at} /> : 'never'),
          Actions: (user) => (user.id === request.user.id ? <span class="quiet">you</span> : <UserActions {...user} />),
        }}
      />
      <Section title="New user" aside={<small>A member triages, but changes no settings or users.</small>}>
        <Form to="/admin/users" class="row">
          <Field label="Email" name="email" autocomplete="off" required />
          <Select label="Role" name="role" value="member" options={captioned(ROLES)} />
          <Submit>Create user</Submit>
        </Form>
      </Section>
    </AdminPage>
  );
}

async function submitUser(request: PageRequest): Promise<VNode> {
  return showUsers(request, await request.run(createUser, request.form('email', 'role')));
}

export function register(site: Site): void {
  site.tab('admin', 'Main', 'Admin', '/admin/');
  site.tab('admin', 'Admin', 'Users', '/admin/');
  site.page('admin', '/admin', showUsers);
  site.form('admin', '/admin/users', submitUser, showUsers);
  site.form('admin', '/admin/users/password', async (request) =>
    showUsers(request, await request.run(resetPassword, { email: request.field('user') })),
  );
  site.form('admin', '/admin/users/role', async (request) => {
    await request.run(changeRole, { email: request.field('user'), role: request.field('role') });
    return { notice: 'The role is changed.' };
  });
  site.form('admin', '/admin/users/remove', async (request) => {
    await request.run(removeUser, { email: request.field('user') });
    return { notice: 'The user is removed.' };
  });
}
