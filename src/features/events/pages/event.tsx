import type { VNode } from 'preact';
import { Link, Time } from '../../../ui/parts/basics.tsx';
import type { PageRequest } from '../../../ui/request.ts';
import { listEventAttachments } from '../../attachments/index.ts';
import { eventPath, type Issue } from '../../issues/index.ts';
import { getNeighbours } from '../operations.ts';
import type { StoredEvent } from '../queries/events.ts';
import { EventDetails, MissingMaps } from './details.tsx';
import { issueMarkdown } from './markdown.ts';
import { shortenForPage } from './shorten.ts';
import { Threads, Traces } from './trace.tsx';

export async function eventView(
  request: PageRequest,
  issue: Issue,
  project: string,
  event: StoredEvent,
): Promise<VNode> {
  const { data } = event;
  const [{ previous, next }, attachments] = await Promise.all([
    request.run(getNeighbours, event),
    request.run(listEventAttachments, { projectId: event.project_id, eventId: event.event_id }),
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
          <button type="button" data-copy={issueMarkdown(issue, event, request.publicUrl + path)}>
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
      <EventDetails event={data} tags={event.tags} attachments={attachments} project={project} />
    </>
  );
}
