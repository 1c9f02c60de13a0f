import type { VNode } from 'preact';
import { NotFoundError } from '../../base/errors.ts';
import { openAttachment } from '../../blobs/attachments.ts';
import { addComment } from '../../db/activity.ts';
import { attachmentsOfEvent } from '../../db/attachments.ts';
import { eventOfIssue, findEvent, type StoredEvent } from '../../db/events.ts';
import { findIssue, type Issue } from '../../db/issues.ts';
import { neighboursOf } from '../../db/page-queries.ts';
import { getProject, type Project } from '../../db/projects.ts';
import { parseEventId } from '../../event/event-id.ts';
import { stringifyJson } from '../../protocol/json.ts';
import { parseWholeNumber } from '../../settings/values.ts';
import { mapForDisplay } from '../../worker/source-maps/late.ts';
import { sendDownload } from '../download.ts';
import { EventDetails, MissingMaps } from '../event/details.tsx';
import { issueMarkdown } from '../event/markdown.ts';
import { shortenForPage } from '../event/shorten.ts';
import { issueSidebar } from '../event/sidebar.tsx';
import { Threads, Traces } from '../event/trace.tsx';
import { counted } from '../format.ts';
import { Empty, Link, Time } from '../parts/basics.tsx';
import { Form } from '../parts/forms.tsx';
import { LevelMark, Marks, Title } from '../parts/issues.tsx';
import { Page } from '../parts/layout.tsx';
import { TriageButtons } from '../parts/triage-buttons.tsx';
import { eventPath, withQuery } from '../paths.ts';
import type { Site } from '../site.ts';
import type { Visit } from '../visit.ts';

async function namedIssue(visit: Visit): Promise<Issue> {
  const issue = await findIssue(visit.db, visit.param('issue'));
  if (!issue) throw new NotFoundError(`There is no issue ${visit.param('issue')}. It may have been deleted.`);
  return issue;
}

async function namedEvent(visit: Visit, issue: Issue): Promise<StoredEvent | undefined> {
  const name = visit.param('event') || 'latest';
  if (name === 'first' || name === 'latest') return eventOfIssue(visit.db, issue.id, name);
  const id = parseEventId(name);
  const event = id ? await findEvent(visit.db, id, issue.project_id) : undefined;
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

function Head({ issue, project }: { issue: Issue; project: Project }): VNode {
  return (
    <div class="issue-head">
      <div>
        <h1>
          <Title text={issue.title} />
        </h1>
        <div class="facts">
          <LevelMark issue={issue} />
          <Link to={withQuery('/issues/', { project: project.slug })}>{project.slug}</Link>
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

async function eventView(visit: Visit, issue: Issue, project: Project, event: StoredEvent): Promise<VNode> {
  const { db, services } = visit;
  const [{ previous, next }, attachments, data] = await Promise.all([
    neighboursOf(db, event),
    attachmentsOfEvent(db, project.id, event.event_id),
    mapForDisplay(services, project.id, event.data),
  ]);
  const shortened = shortenForPage(data);
  const path = eventPath(issue, event.event_id);
  const step = (caption: string, to: string | null, shortcut?: string): VNode =>
    to ? (
      <Link class="button" to={eventPath(issue, to)} shortcut={shortcut}>
        {caption}
      </Link>
    ) : (
      <span class="button">{caption}</span>
    );
  return (
    <>
      <div class="event-bar">
        <span>
          <Link to={path} title={`Event ${event.event_id}`}>
            <code>{event.event_id.slice(0, 8)}</code>
          </Link>{' '}
          · <Time at={event.timestamp} show="full" />
        </span>
        <nav class="joined" aria-label="Events">
          {step('First', previous && 'first')}
          {step('Previous', previous, '[')}
          {step('Next', next, ']')}
          {step('Latest', next && 'latest')}
        </nav>
        <div class="joined">
          <Link class="button" to={`${path}json`}>
            JSON
          </Link>
          <button type="button" data-copy={issueMarkdown(issue, { ...event, data }, services.publicUrl + path)}>
            Copy as Markdown
          </button>
        </div>
      </div>
      {shortened && (
        <p class="message">
          This event is too large to show in full. Its <Link to={`${path}json`}>JSON</Link> has the rest.
        </p>
      )}
      <Traces event={data} />
      <MissingMaps event={data} />
      <Threads event={data} />
      <EventDetails event={data} tags={event.tags} attachments={attachments} project={project.slug} />
    </>
  );
}

async function showIssue(visit: Visit): Promise<VNode> {
  const { db } = visit;
  const issue = await namedIssue(visit);
  const [project, asked] = await Promise.all([getProject(db, issue.project_id), namedEvent(visit, issue)]);
  // An alert's link outlives its event, and should still lead to the failing line.
  const event = asked ?? (await eventOfIssue(db, issue.id, 'latest'));
  const [main, sidebar] = await Promise.all([
    event && eventView(visit, issue, project, event),
    issueSidebar(db, issue, project.slug),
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

async function sendEventJson(visit: Visit): Promise<undefined> {
  const event = await namedEvent(visit, await namedIssue(visit));
  if (!event) throw new NotFoundError('That event is not stored.');
  visit.response.type('json').send(stringifyJson(event.data));
}

async function sendAttachment(visit: Visit): Promise<undefined> {
  const { name, stream } = await openAttachment(visit.db, visit.services.blobs, parseWholeNumber(visit.param('id')));
  await sendDownload(visit.response, name, stream);
}

export function addIssuePages(site: Site): void {
  site.page('member', '/issues/:issue', showIssue);
  site.page('member', '/issues/:issue/events/:event', showIssue);
  site.page('member', '/issues/:issue/events/:event/json', sendEventJson);
  site.page('member', '/attachments/:id', sendAttachment);
  site.form(
    'member',
    '/issues/:issue/comments',
    async (visit) => {
      await addComment(visit.db, (await namedIssue(visit)).id, visit.user.email, visit.field('comment'));
      return { notice: 'Your comment is added.' };
    },
    showIssue,
  );
}
