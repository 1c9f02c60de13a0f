import type { VNode } from 'preact';
import { UserError } from '../../base/errors.ts';
import { CHANNELS, TRIGGERS } from '../../db/alerts.ts';
import type { Project } from '../../db/projects.ts';
import { LEVELS } from '../../event/types.ts';
import {
  addAlert,
  alertHistory,
  listAlerts,
  removeAlert,
  type ShownAlert,
  testAlert,
} from '../../integrations/alerts/manage.ts';
import { Badge, Link, Section, ShownOnce, Table, Time } from '../parts/basics.tsx';
import { Action, Choices, captioned, Field, Form, Select, Submit } from '../parts/forms.tsx';
import { namedProject, ProjectPage } from '../parts/project-page.tsx';
import { issuePath, projectPath } from '../paths.ts';
import type { Redirect, Site } from '../site.ts';
import type { Visit } from '../visit.ts';

function conditions({ triggers, spike, environment, level }: ShownAlert): string {
  const on = triggers.map((trigger) => (trigger === 'spike' ? `spike of ${spike}` : trigger));
  return [...on, environment && `in ${environment}`, level && `${level} or worse`].filter(Boolean).join(', ');
}

function NewAlert({ project }: { project: Project }): VNode {
  return (
    <Section title="New alert">
      <Form to={projectPath(project, 'alerts')} class="stack">
        <div class="row">
          <Select label="Send by" name="channel" options={captioned(CHANNELS)} />
          <Field
            label="To this URL, or these email addresses"
            name="target"
            placeholder="https://example.com/hook"
            autocomplete="off"
            required
          />
        </div>
        <div class="row">
          <Choices label="On" name="on" options={TRIGGERS} chosen={['new', 'regression']} />
          <Field label="A spike is" name="spike" value="100/5m" />
          <Field label="Only in environment" name="environment" placeholder="any" />
          <Select label="From level" name="level" options={[['', 'any'], ...captioned(LEVELS)]} />
          <Submit>Add alert</Submit>
        </div>
      </Form>
    </Section>
  );
}

async function showAlerts(visit: Visit, secret?: string): Promise<VNode> {
  const project = await namedProject(visit);
  const pathOf = (alert: ShownAlert): string => projectPath(project, `alerts/${alert.id}/`);
  return (
    <ProjectPage project={project} title="Alerts">
      {secret && <ShownOnce what="the secret that signs this webhook" secret={secret} />}
      <Table
        rows={await listAlerts(visit.db, project.id)}
        none="No alerts: nobody is told when something breaks."
        columns={{
          To: (alert) => (
            <>
              <Badge kind={alert.channel} /> {alert.target}
            </>
          ),
          On: conditions,
          'Last delivery': ({ last_delivery: last }) =>
            last ? (
              <>
                <Badge kind={last.state} /> <Time at={last.attempted_at ?? last.created_at} />
              </>
            ) : (
              'none'
            ),
          Actions: (alert) => (
            <>
              <Link class="button action" to={pathOf(alert)}>
                History
              </Link>
              <Action to={`${pathOf(alert)}test`}>Test</Action>
              <Action to={`${pathOf(alert)}remove`} confirm={`Remove the alert to ${alert.target}?`}>
                Remove
              </Action>
            </>
          ),
        }}
      />
      <NewAlert project={project} />
    </ProjectPage>
  );
}

async function showHistory(visit: Visit): Promise<VNode> {
  const project = await namedProject(visit);
  const id = visit.param('alert');
  const [deliveries, alerts] = await Promise.all([
    alertHistory(visit.db, id, project.id),
    listAlerts(visit.db, project.id),
  ]);
  const alert = alerts.find((each) => each.id === Number(id));
  return (
    <ProjectPage project={project} title="Alert deliveries">
      <Section
        title={`Deliveries to ${alert?.target}`}
        aside={<Action to={projectPath(project, `alerts/${id}/test`)}>Test</Action>}
      >
        {!!alert?.held_back && (
          <p class="message">The throttle is holding back {alert.held_back} more. The next message says so.</p>
        )}
        <Table
          rows={deliveries}
          none="Nothing has been sent yet."
          columns={{
            Message: ({ headline, message: { issue } }) =>
              issue ? <Link to={issuePath(issue)}>{headline}</Link> : headline,
            State: ({ state }) => <Badge kind={state} />,
            Answer: ({ result, state, due_at }) => (
              <>
                {result}{' '}
                {state === 'pending' && (
                  <small>
                    next try <Time at={due_at} />
                  </small>
                )}
              </>
            ),
            Tries: ({ attempts }) => attempts,
            Created: ({ created_at }) => <Time at={created_at} />,
          }}
        />
      </Section>
    </ProjectPage>
  );
}

async function createAlert(visit: Visit): Promise<VNode | Redirect> {
  const on = visit.fields('on');
  if (on.length === 0) throw new UserError(`Choose at least one of ${TRIGGERS.join(', ')}`);
  const { secret } = await addAlert(visit.services, (await namedProject(visit)).id, {
    channel: visit.field('channel'),
    target: visit.field('target'),
    on: on.join(),
    spike: on.includes('spike') ? visit.field('spike') : undefined,
    environment: visit.field('environment'),
    level: visit.field('level'),
  });
  return secret ? showAlerts(visit, secret) : { notice: 'The alert is added.' };
}

export function addAlertPages(site: Site): void {
  site.page('admin', '/projects/:project/alerts', showAlerts);
  site.form('admin', '/projects/:project/alerts', createAlert, showAlerts);
  site.page('admin', '/projects/:project/alerts/:alert', showHistory);
  site.form('admin', '/projects/:project/alerts/:alert/test', async (visit) => {
    const { sent, result } = await testAlert(visit.services, visit.param('alert'), (await namedProject(visit)).id);
    return sent ? { notice: `The test was delivered: ${result}` } : { error: `The test was not delivered: ${result}` };
  });
  site.form('admin', '/projects/:project/alerts/:alert/remove', async (visit) => {
    await removeAlert(visit.db, visit.param('alert'), (await namedProject(visit)).id);
    return { notice: 'The alert is removed.' };
  });
}
