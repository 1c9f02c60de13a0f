import type { VNode } from 'preact';
import { stringifyJson } from '../../../core/protocol/json.ts';
import { NotFoundError } from '../../../platform/base/errors.ts';
import { counted } from '../../../ui/format.ts';
import { Empty, Link, Time } from '../../../ui/parts/basics.tsx';
import { Form } from '../../../ui/parts/forms.tsx';
import { Page } from '../../../ui/parts/layout.tsx';
import { withQuery } from '../../../ui/paths.ts';
import type { PageRequest } from '../../../ui/request.ts';
import type { Site } from '../../../ui/site.ts';
import { listUserReports, UserReports } from '../../feedback/index.ts';
import {
  addComment,
  getIssue,
  type Issue,
  issueSidebar,
  LevelMark,
  Marks,
  Title,
  TriageButtons,
} from '../../issues/index.ts';
import { getProject } from '../../projects/index.ts';
import { listEvents, lookUpEvent } from '../operations.ts';
import type { StoredEvent } from '../queries/events.ts';
import { eventView } from './event.tsx';

function namedIssue(request: PageRequest): Promise<Issue> {
  const issue = request.param('issue');
  return request.run(getIssue, { issue }).catch((error: unknown) => {
    throw error instanceof NotFoundError
      ? new NotFoundError(`There is no issue ${issue}. It may have been deleted.`)
      : error;
  });
}

/** `name` is an event id, `first` or `latest`. */
async function eventOf(
  { run }: PageRequest,
  issue: Issue,
  name: string,
  mapped = true,
): Promise<StoredEvent | undefined> {
  const [event] = ['first', 'latest'].includes(name)
    ? await run(listEvents, { issue: issue.id, order: name === 'first' ? 'asc' : 'desc', limit: 1, mapped })
    : [await run(lookUpEvent, { event: name, projects: [issue.project_id], mapped })];
  return event?.issue_id === issue.id ? event : undefined;
}

function StatusDetail({ issue }: { issue: Issue }): VNode {
  const { resolution, resolution_release: release, ignored_until: until, ignored_until_count: count } = issue;
  return (
    <>
      {resolution === 'release' && <span>in {release}</span>}
      {resolution === 'next_release' && <span>in the next release{release && ` after ${release}`}</span>}
      {until && (
        <span>
          until <Time at={until} show="short" />
        </span>
      )}
      {count && <span>for {counted(count - issue.times_seen, 'more event')}</span>}
    </>
  );
}

function Head({ issue, project }: { issue: Issue; project: string }): VNode {
  return (
    <div class="issue-head">
      <div>
        <h1>
          <Title text={issue.title} />
        </h1>
        <div class="facts">
          <LevelMark issue={issue} />
          <Link to={withQuery('/issues/', { project })}>{project}</Link>
          <code>{issue.short_id}</code>
          {issue.culprit && <span>{issue.culprit}</span>}
          <Marks issue={issue} />
          <StatusDetail issue={issue} />
        </div>
      </div>
      <Form to="/issues" values={{ issue: issue.id }}>
        <TriageButtons issue={issue} />
      </Form>
    </div>
  );
}

async function showIssue(request: PageRequest): Promise<VNode> {
  const { run } = request;
  const issue = await namedIssue(request);
  const [{ slug: project }, reports, asked] = await Promise.all([
    run(getProject, { project: issue.project_id }),
    run(listUserReports, { projectId: issue.project_id, issueId: issue.id }),
    eventOf(request, issue, request.param('event') || 'latest'),
  ]);
  // An alert's link outlives its event, and should still lead to the failing line.
  const event = asked ?? (await eventOf(request, issue, 'latest'));
  const [main, sidebar] = await Promise.all([
    event && eventView(request, issue, project, event),
    issueSidebar(run, issue, project, <UserReports reports={reports} />),
  ]);
  return (
    <Page title={`${issue.short_id} ${issue.title}`}>
      {event && !asked && (
        <p class="message">That event is not stored: it was sampled out or cleaned up. This is the latest one.</p>
      )}
      <Head issue={issue} project={project} />
      <div class="issue-body">
        <div>
          {main ?? (
            <Empty title="No event of this issue is stored any more">
              They were older than the project keeps events.
            </Empty>
          )}
        </div>
        {sidebar}
      </div>
    </Page>
  );
}

async function sendEventJson(request: PageRequest): Promise<undefined> {
  const event = await eventOf(request, await namedIssue(request), request.param('event'), false);
  if (!event) throw new NotFoundError('That event is not stored.');
  request.response.type('json').send(stringifyJson(event.data));
}

export function register(site: Site): void {
  site.page('issues:read', '/issues/:issue', showIssue);
  site.page('issues:read', '/issues/:issue/events/:event', showIssue);
  site.page('issues:read', '/issues/:issue/events/:event/json', sendEventJson);
  site.form(
    'issues:write',
    '/issues/:issue/comments',
    async (request) => {
      await request.run(addComment, { issue: request.param('issue'), comment: request.field('comment') });
      return { notice: 'Your comment is added.' };
    },
    showIssue,
  );
}
