import type { VNode } from 'preact';
import { TOKEN_SCOPES } from '../../../platform/operations/permissions.ts';
import { AdminPage } from '../../../ui/parts/admin-page.tsx';
import { Copyable, Section, ShownOnce, Table, Time } from '../../../ui/parts/basics.tsx';
import { Action, Choices, Field, Form, Submit } from '../../../ui/parts/forms.tsx';
import type { PageRequest } from '../../../ui/request.ts';
import type { Site } from '../../../ui/site.ts';
import { createToken, listTokens, revokeToken } from '../operations/tokens.ts';

async function showTokens({ run, publicUrl }: PageRequest, made?: string): Promise<VNode> {
  return (
    <AdminPage title="API tokens">
      {made && <ShownOnce what="the token" secret={made} />}
      <Table
        rows={await run(listTokens, {})}
        none="No tokens. sentry-cli, the bundler plugins and scripts need one."
        columns={{
          Name: (token) => token.name,
          Scopes: (token) => token.scopes.join(', '),
          Created: (token) => <Time at={token.created_at} />,
          'Last used': (token) => (token.last_used_at ? <Time at={token.last_used_at} /> : 'never'),
          Actions: ({ id, name }) => (
            <Action
              to="/admin/tokens/revoke"
              values={{ token: id }}
              confirm={`Revoke ${name}? Whatever uses it stops working.`}
            >
              Revoke
            </Action>
          ),
        }}
      />
      <Section title="New token" aside={<small>A build that uploads source maps needs only releases.</small>}>
        <Form to="/admin/tokens" class="row">
          <Field label="Name" name="name" placeholder="ci" autocomplete="off" required />
          <Choices label="Scopes" name="scope" options={TOKEN_SCOPES} chosen={[...TOKEN_SCOPES]} />
          <Submit>Create token</Submit>
        </Form>
      </Section>
      <Section title="For sentry-cli and the bundler plugins">
        <Copyable text={`SENTRY_URL=${publicUrl}/\nSENTRY_ORG=default\nSENTRY_AUTH_TOKEN=${made ?? 'TOKEN'}`} />
      </Section>
    </AdminPage>
  );
}

async function submitToken(request: PageRequest): Promise<VNode> {
  const { token } = await request.run(createToken, { name: request.field('name'), scopes: request.fields('scope') });
  return showTokens(request, token);
}

export function register(site: Site): void {
  site.tab('admin', 'Admin', 'API tokens', '/admin/tokens/');
  site.page('admin', '/admin/tokens', showTokens);
  site.form('admin', '/admin/tokens', submitToken, showTokens);
  site.form('admin', '/admin/tokens/revoke', async (request) => ({
    notice: `Revoked ${(await request.run(revokeToken, request.form('token'))).name}.`,
  }));
}
