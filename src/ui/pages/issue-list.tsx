import type { VNode } from 'preact';
import { UserError } from '../../base/errors.ts';
import { STATUSES } from '../../db/issues.ts';
import { dsnOf, firstActiveKey } from '../../db/keys.ts';
import { environmentNames } from '../../db/page-queries.ts';
import { listProjects, type Project } from '../../db/projects.ts';
import { type SearchResult, SORTS, type Sort, searchIssues } from '../../db/search.ts';
import { type Condition, parseSearch } from '../../settings/search-query.ts';
import { parseChoice, reading } from '../../settings/values.ts';
import { counted, whole } from '../format.ts';
import { Empty, Link, Pager } from '../parts/basics.tsx';
import { chosenPage, chosenProject, PAGE_SIZE, ProjectFilter } from '../parts/filters.tsx';
import { captioned, Form, Select } from '../parts/forms.tsx';
import { Install } from '../parts/install.tsx';
import { IssueRows, loadTrends } from '../parts/issues.tsx';
import { Page } from '../parts/layout.tsx';
import { TriageButtons } from '../parts/triage-buttons.tsx';
import { eventPath, issuePath, withQuery } from '../paths.ts';
import type { Redirect, Site } from '../site.ts';
import type { Visit } from '../visit.ts';

const SORT_CAPTIONS: Record<Sort, string> = {
  'last-seen': 'Last seen',
  'first-seen': 'Newest',
  count: 'Most events',
  users: 'Most users',
  score: 'Priority',
};
const STATES = [...STATUSES, 'regressed', 'all'] as const;
const capitalized = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

async function search(visit: Visit, project: Project | undefined, page: number): Promise<SearchResult> {
  const [query, environment] = [visit.query('query'), visit.query('environment')];
  try {
    const state = reading('status', () => parseChoice(visit.query('status') || 'unresolved', STATES));
    const sort = reading('sort', () => parseChoice(visit.query('sort') || 'last-seen', SORTS));
    const conditions: Condition[] = environment ? [{ kind: 'field', field: 'environment', value: environment }] : [];
    // A status in the query wins over the filter, which it would otherwise contradict.
    if (state !== 'all' && !parseSearch(query).some((term) => term.kind === 'is'))
      conditions.push({ kind: 'is', state });
    const projectIds = project && [project.id];
    return await searchIssues(visit.db, {
      query,
      projectIds,
      conditions,
      sort,
      limit: PAGE_SIZE,
      offset: (page - 1) * PAGE_SIZE,
    });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    visit.error = error.message;
    visit.response.status(400);
    return { issues: [], total: 0 };
  }
}

async function showList(visit: Visit): Promise<VNode | Redirect> {
  const { db, services } = visit;
  const [project, projects] = await Promise.all([chosenProject(visit), listProjects(db)]);
  const page = chosenPage(visit);
  const [{ issues, total, atLeast, direct, notice }, environments] = await Promise.all([
    search(visit, project, page),
    environmentNames(db, project?.id),
  ]);
  if (direct) return { to: direct.eventId ? eventPath(direct.issue, direct.eventId) : issuePath(direct.issue) };

  const state = Object.fromEntries(
    ['query', 'project', 'environment', 'status', 'sort'].map((name) => [name, visit.query(name)]),
  );
  if (issues.length === 0 && page > 1 && !visit.error) return { to: withQuery('/issues/', state) };
  const inView = project ? [project] : projects;
  const waiting = issues.length === 0 && inView.every((each) => !each.first_event_at) ? inView[0] : undefined;
  const key = waiting && (await firstActiveKey(db, waiting.id));
  const trends = await loadTrends(db, issues, state.environment);
  const first = (page - 1) * PAGE_SIZE;

  return (
    <Page title="Issues">
      <h1 class="unseen">Issues</h1>
      <form class="filters" action={visit.url('/issues/')}>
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
          options={STATES.map((each) => [each, each === 'all' ? 'Any status' : capitalized(each)])}
        />
        <Select filter label="Sort" name="sort" value={state.sort} options={Object.entries(SORT_CAPTIONS)} />
        <button type="submit">Search</button>
      </form>
      {notice && <p class="message">{notice}</p>}
      {waiting && (
        <div class="narrow">
          <Install project={waiting} dsn={key && dsnOf(services.publicUrl, key)} />
        </div>
      )}
      {!waiting && issues.length === 0 && !visit.error && (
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

export function addIssueList(site: Site): void {
  site.page('member', '/', () => ({ to: '/issues/' }));
  site.page('member', '/issues', showList);
}
