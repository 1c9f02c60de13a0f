import type { VNode } from 'preact';
import { createToken, listTokens, revokeToken, SCOPES } from '../../db/tokens.ts';
import { parseChoice } from '../../settings/values.ts';
import { AdminPage } from '../parts/admin-page.tsx';
import { Copyable, Section, ShownOnce, Table, Time } from '../parts/basics.tsx';
import { Action, Choices, Field, Form, Submit } from '../parts/forms.tsx';
import type { Site } from '../site.ts';
import type { Visit } from '../visit.ts';

async function showTokens({ db, services }: Visit, made?: string): Promise<VNode> {
  return (
    <AdminPage title="API tokens">
      {made && <ShownOnce what="the token" secret={made} />}
      <Table
        rows={await listTokens(db)}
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
          <Choices label="Scopes" name="scope" options={SCOPES} chosen={[...SCOPES]} />
          <Submit>Create token</Submit>
        </Form>
      </Section>
      <Section title="For sentry-cli and the bundler plugins">
        <Copyable
          text={`SENTRY_URL=${services.publicUrl}/\nSENTRY_ORG=default\nSENTRY_AUTH_TOKEN=${made ?? 'TOKEN'}`}
        />
      </Section>
    </AdminPage>
  );
}

export function addTokenPages(site: Site): void {
  site.page('admin', '/admin/tokens', showTokens);
  site.form(
    'admin',
    '/admin/tokens',
    async (visit) => {
      const scopes = visit.fields('scope').map((scope) => parseChoice(scope, SCOPES));
      return showTokens(visit, (await createToken(visit.db, visit.field('name'), scopes)).token);
    },
    showTokens,
  );
  site.form('admin', '/admin/tokens/revoke', async (visit) => ({
    notice: `Revoked ${(await revokeToken(visit.db, visit.field('token'))).name}.`,
  }));
}
