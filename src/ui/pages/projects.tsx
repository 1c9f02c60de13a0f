import type { VNode } from 'preact';
import { DAY, HOUR } from '../../base/time.ts';
import { lastSteps, outcomeCounts } from '../../db/charts.ts';
import { dsnOf, firstActiveKey } from '../../db/keys.ts';
import { outcomeTotals } from '../../db/outcomes.ts';
import { createProject, listProjects, type Project } from '../../db/projects.ts';
import { listReports } from '../../db/reports.ts';
import type { Outcome } from '../../event/outcomes.ts';
import { parseChoice } from '../../settings/values.ts';
import { sum, whole } from '../format.ts';
import { Link, Section, Table, Time } from '../parts/basics.tsx';
import { BarChart } from '../parts/chart.tsx';
import { Field, Form, Submit } from '../parts/forms.tsx';
import { Install } from '../parts/install.tsx';
import { Page } from '../parts/layout.tsx';
import { namedProject, ProjectPage } from '../parts/project-page.tsx';
import { UserReports } from '../parts/reports.tsx';
import { projectPath, withQuery } from '../paths.ts';
import type { Site } from '../site.ts';
import type { Visit } from '../visit.ts';

async function showProjects({ db, isAdmin }: Visit): Promise<VNode> {
  const [projects, totals] = await Promise.all([
    listProjects(db),
    outcomeTotals(db, { since: lastSteps(24, HOUR).start }),
  ]);
  const count = ({ slug }: Project, outcomes: Outcome[]): string =>
    whole(
      sum(
        totals
          .filter((total) => total.project === slug && outcomes.includes(total.outcome))
          .map((total) => total.count),
      ),
    );
  return (
    <Page title="Projects" narrow>
      <div class="heading">
        <h1>Projects</h1>
      </div>
      <Table
        rows={projects}
        none="There are no projects."
        columns={{
          Project: (project) => <Link to={projectPath(project)}>{project.name}</Link>,
          'Stored in 24 hours': (project) => count(project, ['stored']),
          'Dropped in 24 hours': (project) => count(project, ['filtered', 'rate_limited', 'invalid']),
          'First event': (project) => (project.first_event_at ? <Time at={project.first_event_at} /> : 'none yet'),
          Actions: (project) => <Link to={withQuery('/issues/', { project: project.slug })}>Issues</Link>,
        }}
      />
      {isAdmin && (
        <Section title="New project">
          <Form to="/projects" class="row">
            <Field label="Name" name="name" placeholder="web" required />
            <Submit>Create project</Submit>
          </Form>
        </Section>
      )}
    </Page>
  );
}

const MEANINGS: Record<Outcome, string> = {
  stored: 'Saved and counted',
  duplicate: 'Its id had come before',
  filtered: 'Dropped by a filter, or discarded',
  rate_limited: 'Over a limit of the project or key',
  invalid: 'Refused as malformed, too large or not allowed',
  unsupported: 'Not an error, such as a trace or a session',
  client_discard: 'The SDK dropped it before sending',
};

const RANGES = { '24h': [24, HOUR], '7d': [42, 4 * HOUR], '30d': [30, DAY] } as const;
const RANGE_NAMES = Object.keys(RANGES) as (keyof typeof RANGES)[];

async function outcomeChart(visit: Visit, project: Project): Promise<VNode> {
  const range = parseChoice(visit.query('range') || '24h', RANGE_NAMES);
  const [steps, stepMs] = RANGES[range];
  const period = lastSteps(steps, stepMs);
  const [counts, totals] = await Promise.all([
    outcomeCounts(visit.db, project.id, period),
    outcomeTotals(visit.db, { projectId: project.id, since: period.start }),
  ]);
  const order = Object.keys(MEANINGS);
  const switcher = (
    <nav class="switcher" aria-label="Period">
      {RANGE_NAMES.map((name) => (
        <Link to={withQuery(projectPath(project), { range: name })} current={name === range}>
          {name}
        </Link>
      ))}
    </nav>
  );
  return (
    <Section title="Where did my event go?" aside={switcher}>
      <BarChart series={[...counts].sort(([a], [b]) => order.indexOf(a) - order.indexOf(b))} period={period} />
      <Table
        rows={totals}
        none="Nothing has arrived in this time."
        columns={{
          Outcome: ({ outcome }) => (
            <>
              <span class={`swatch ${outcome}`} />
              {outcome.replace('_', ' ')}
            </>
          ),
          Reason: ({ reason }) => <code>{reason}</code>,
          Items: ({ count }) => whole(count),
          Meaning: ({ outcome }) => <span class="quiet">{MEANINGS[outcome]}</span>,
        }}
      />
    </Section>
  );
}

async function showProject(visit: Visit): Promise<VNode> {
  const { db, services } = visit;
  const project = await namedProject(visit);
  const [key, chart, reports] = await Promise.all([
    firstActiveKey(db, project.id),
    outcomeChart(visit, project),
    listReports(db, { projectId: project.id }),
  ]);
  return (
    <ProjectPage project={project} title="Overview">
      {project.first_event_at && chart}
      <Install project={project} dsn={key && dsnOf(services.publicUrl, key)} />
      {!project.first_event_at && chart}
      <UserReports reports={reports} />
    </ProjectPage>
  );
}

export function addProjectPages(site: Site): void {
  site.page('member', '/projects', showProjects);
  site.form(
    'admin',
    '/projects',
    async (visit) => ({ to: projectPath(await createProject(visit.db, visit.field('name'))) }),
    showProjects,
  );
  site.page('member', '/projects/:project', showProject);
  site.page('member', '/projects/:project/first-event', async (visit) => {
    visit.response.json({ arrived: Boolean((await namedProject(visit)).first_event_at) });
  });
}
