import type { VNode } from 'preact';
import { UserError } from '../../../platform/base/errors.ts';
import { counted, whole } from '../../../ui/format.ts';
import { Empty, Link, Pager } from '../../../ui/parts/basics.tsx';
import { captioned, Form, Select } from '../../../ui/parts/forms.tsx';
import { Page } from '../../../ui/parts/layout.tsx';
import { withQuery } from '../../../ui/paths.ts';
import { PAGE_SIZE, type PageRequest } from '../../../ui/request.ts';
import type { Redirect, Site } from '../../../ui/site.ts';
import { chosenProject, getDsn, Install, listProjects, ProjectFilter } from '../../projects/index.ts';
import { listEnvironments } from '../operations/read.ts';
import { searchIssues } from '../operations/search.ts';
import { eventPath, issuePath } from '../paths.ts';
import { type SearchResult, type Sort, STATUS_FILTERS } from '../search.ts';
import { IssueRows, loadTrends } from './rows.tsx';
import { TriageButtons } from './triage-buttons.tsx';

const SORT_CAPTIONS: Record<Sort, string> = {
  'last-seen': 'Last seen',
  'first-seen': 'Newest',
  count: 'Most events',
  users: 'Most users',
  score: 'Priority',
};
const capitalized = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

async function search(request: PageRequest, projects: number[] | undefined): Promise<SearchResult> {
  try {
    return await request.run(searchIssues, {
      query: request.query('query'),
      projects,
      status: request.query('status') || 'unresolved',
      environment: request.query('environment'),
      sort: request.query('sort') || undefined,
      limit: PAGE_SIZE,
      offset: (request.pageNumber - 1) * PAGE_SIZE,
    });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    request.error = error.message;
    request.response.status(400);
    return { issues: [], total: 0 };
  }
}

async function showList(request: PageRequest): Promise<VNode | Redirect> {
  const { run, pageNumber: page } = request;
  const [project, projects] = await Promise.all([chosenProject(request), run(listProjects, {})]);
  const chosen = project && [project.id];
  const [{ issues, total, atLeast, direct, notice }, environments] = await Promise.all([
    search(request, chosen),
    run(listEnvironments, { projects: chosen }),
  ]);
  if (direct) return { to: direct.eventId ? eventPath(direct.issue, direct.eventId) : issuePath(direct.issue) };

  const state = Object.fromEntries(
    ['query', 'project', 'environment', 'status', 'sort'].map((name) => [name, request.query(name)]),
  );
  if (issues.length === 0 && page > 1 && !request.error) return { to: withQuery('/issues/', state) };
  const inView = project ? [project] : projects;
  const waiting = issues.length === 0 && inView.every((each) => !each.first_event_at) ? inView[0] : undefined;
  const trends = await loadTrends(run, issues, state.environment);
  const first = (page - 1) * PAGE_SIZE;

  return (
    <Page title="Issues">
      <h1 class="unseen">Issues</h1>
      <form class="filters" action={request.url('/issues/')}>
        <input
          type="search"
          name="query"
          value={state.query}
          aria-label="Search issues"
          data-key="/"
          autocomplete="off"
          spellcheck={false}
          placeholder="Search text, tag:value, age:-24h, or paste an id"
        />
        <ProjectFilter projects={projects} chosen={project} />
        <Select
          filter
          label="Environment"
          name="environment"
          value={state.environment}
          options={[
            ['', 'All environments'],
            ...captioned([...new Set([...environments, state.environment ?? ''])].filter(Boolean)),
          ]}
        />
        <Select
          filter
          label="Status"
          name="status"
          value={state.status}
          options={STATUS_FILTERS.map((each) => [each, each === 'all' ? 'Any status' : capitalized(each)])}
        />
        <Select filter label="Sort" name="sort" value={state.sort} options={Object.entries(SORT_CAPTIONS)} />
        <button type="submit">Search</button>
      </form>
      {notice && <p class="message">{notice}</p>}
      {waiting && (
        <div class="narrow">
          <Install project={waiting} dsn={await run(getDsn, { project: waiting.id })} />
        </div>
      )}
      {!waiting && issues.length === 0 && !request.error && (
        <Empty
          title={
            state.query
              ? 'No issue matches this search'
              : `No ${state.status === 'all' ? '' : state.status || 'unresolved'} issues`
          }
        >
          {state.status !== 'all' && (
            <Link to={withQuery('/issues/', { ...state, status: 'all' })}>Look at issues of any status</Link>
          )}
        </Empty>
      )}
      {issues.length > 0 && (
        <>
          <Form to="/issues" class="selection">
            <IssueRows issues={issues} trends={trends} toolbar={<TriageButtons />} />
          </Form>
          <Pager
            page={page}
            more={first + issues.length < total}
            pathOf={(to) => withQuery('/issues/', { ...state, page: to })}
          >
            {total > PAGE_SIZE && `${whole(first + 1)}–${whole(first + issues.length)} of `}
            {atLeast && 'at least '}
            {counted(total, 'issue')}
          </Pager>
        </>
      )}
    </Page>
  );
}

export function register(site: Site): void {
  site.tab('issues:read', 'Main', 'Issues', '/issues/');
  site.page('issues:read', '/', () => ({ to: '/issues/' }));
  site.page('issues:read', '/issues', showList);
}
