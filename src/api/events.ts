import { NotFoundError } from '../base/errors.ts';
import { openAttachment } from '../blobs/attachments.ts';
import { type EventFilter, listIssueEvents } from '../db/api-queries.ts';
import { attachmentsOfEvent, type StoredAttachment } from '../db/attachments.ts';
import { findEvent, type StoredEvent } from '../db/events.ts';
import { neighboursOf } from '../db/page-queries.ts';
import { getProject } from '../db/projects.ts';
import { parseEventId } from '../event/event-id.ts';
import { parseSearch } from '../settings/search-query.ts';
import { parseSwitch } from '../settings/values.ts';
import { sendDownload } from '../ui/download.ts';
import { mapForDisplay } from '../worker/source-maps/late.ts';
import { eventJson, eventSummary } from './event-json.ts';
import { environmentOf, issueOf, issuePaths, periodOf } from './issues.ts';
import { ORGANIZATION_SLUG } from './organization.ts';
import { paged, pageOf } from './paging.ts';
import { type Call, ORGANIZATION, PROJECT, type Route, route } from './route.ts';

const EVENT = `${PROJECT}/events/:event`;

const noSuchEvent = (call: Call): NotFoundError => new NotFoundError(`There is no event "${call.param('event')}"`);

async function eventOf(call: Call, projectId?: number): Promise<StoredEvent> {
  const eventId = parseEventId(call.param('event'));
  const event = eventId && (await findEvent(call.db, eventId, projectId));
  if (!event) throw noSuchEvent(call);
  return event;
}

const projectEventOf = async (call: Call): Promise<StoredEvent> => eventOf(call, (await call.project()).id);

async function readable(call: Call, event: StoredEvent): Promise<StoredEvent> {
  return { ...event, data: await mapForDisplay(call.services, event.project_id, event.data) };
}

async function eventDetails(call: Call, event: StoredEvent): Promise<object> {
  const { previous, next } = await neighboursOf(call.db, event);
  return { ...eventJson(await readable(call, event)), previousEventID: previous, nextEventID: next };
}

function filterOf(call: Call): EventFilter {
  const environment = environmentOf(call).map((condition) => ({ ...condition, negated: false }));
  return { ...periodOf(call), terms: [...environment, ...(call.option('query', parseSearch) ?? [])] };
}

async function eventOfIssue(call: Call): Promise<StoredEvent> {
  const issue = await issueOf(call);
  const which = call.param('event');
  const [event] = ['latest', 'oldest', 'recommended'].includes(which)
    ? await listIssueEvents(call.db, issue.id, filterOf(call), { limit: 1, offset: 0, oldestFirst: which === 'oldest' })
    : [await eventOf(call, issue.project_id)];
  if (event?.issue_id !== issue.id) throw noSuchEvent(call);
  return event;
}

async function attachmentsOf(call: Call): Promise<StoredAttachment[]> {
  const event = await projectEventOf(call);
  return attachmentsOfEvent(call.db, event.project_id, event.event_id);
}

const attachmentJson = (file: StoredAttachment): object => ({
  id: String(file.id),
  event_id: file.event_id,
  type: 'event.attachment',
  name: file.name,
  mimetype: file.content_type,
  headers: { 'Content-Type': file.content_type },
  size: file.size,
  sha1: file.sha1,
  dateCreated: file.received_at,
});

export const eventRoutes: Route[] = [
  route('get', issuePaths('/events'), ['read'], async (call) => {
    const { id } = await issueOf(call);
    const events = await paged(call, (page) => listIssueEvents(call.db, id, filterOf(call), page));
    if (!call.option('full', parseSwitch)) return events.map(eventSummary);
    // In turn, so that one request does not take every connection of the pool.
    const shown: object[] = [];
    for (const event of events) shown.push(eventJson(await readable(call, event)));
    return shown;
  }),
  route('get', issuePaths('/events/:event'), ['read'], async (call) => eventDetails(call, await eventOfIssue(call))),
  route('get', EVENT, ['read'], async (call) => eventDetails(call, await projectEventOf(call))),
  route('get', `${EVENT}/json`, ['read'], async (call) => (await readable(call, await projectEventOf(call))).data),
  route('get', `${ORGANIZATION}/eventids/:event`, ['read'], async (call) => {
    const event = await eventOf(call);
    return {
      organizationSlug: ORGANIZATION_SLUG,
      projectSlug: (await getProject(call.db, event.project_id)).slug,
      groupId: String(event.issue_id),
      eventId: event.event_id,
      event: await eventDetails(call, event),
    };
  }),
  route('get', `${EVENT}/attachments`, ['read'], async (call) =>
    (await pageOf(call, await attachmentsOf(call))).map(attachmentJson),
  ),
  route('get', `${EVENT}/attachments/:attachment`, ['read'], async (call) => {
    const file = (await attachmentsOf(call)).find(({ id }) => id === call.id('attachment'));
    if (!file) throw new NotFoundError('The event has no such attachment');
    if (!call.wantsDownload) return attachmentJson(file);
    return sendDownload(call.response, file.name, (await openAttachment(call.db, call.services.blobs, file.id)).stream);
  }),
].flat();
