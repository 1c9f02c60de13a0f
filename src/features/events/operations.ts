import { z } from 'zod';
import { parseEventId } from '../../core/event/event-id.ts';
import { normalizeEvent } from '../../core/event/normalize.ts';
import type { JsonObject } from '../../core/event/types.ts';
import { parseSearch } from '../../core/search/query.ts';
import { now } from '../../platform/base/clock.ts';
import { paging, Ref, typed } from '../../platform/operations/input.ts';
import { type Context, operation } from '../../platform/operations/operation.ts';
import { requireSettings } from '../../platform/server-settings.ts';
import { requireIssue } from '../issues/index.ts';
import { requireProject, withinProjects } from '../projects/index.ts';
import { mapForDisplay } from '../symbols/index.ts';
import { findEvent, neighboursOf, type StoredEvent } from './queries/events.ts';
import { listIssueEvents } from './queries/list.ts';

/** Whether to apply the source maps that were uploaded after an event was stored. */
const mapped = z.boolean().default(false);

const withSourceMaps = async (context: Context, event: StoredEvent): Promise<StoredEvent> => ({
  ...event,
  data: await mapForDisplay(context, event.project_id, event.data),
});

/** Undefined if no event with that id is stored. */
export const lookUpEvent = operation({
  permission: 'issues:read',
  input: { event: z.string(), projects: z.array(Ref).optional(), mapped },
  async run(context, input) {
    const db = await withinProjects(context.db, input.projects);
    const eventId = parseEventId(input.event);
    const event = eventId ? await findEvent(db, eventId) : undefined;
    return event && input.mapped ? withSourceMaps(context, event) : event;
  },
});

/** An issue's stored events, in the order of their timestamps. */
export const listEvents = operation({
  permission: 'issues:read',
  input: {
    issue: Ref,
    query: typed(parseSearch).default([]),
    environment: z.string().optional(),
    start: z.date().optional(),
    end: z.date().optional(),
    order: z.enum(['asc', 'desc']).default('desc'),
    mapped,
    ...paging(100),
  },
  async run(context, { issue, query, environment: value, mapped, ...options }) {
    const { db } = context;
    const terms = value ? [{ kind: 'field', field: 'environment', value, negated: false } as const, ...query] : query;
    const events = await listIssueEvents(db, await requireIssue(db, issue), { terms, ...options });
    // One at a time, so that one request does not take every connection of the pool.
    if (mapped) for (const [index, event] of events.entries()) events[index] = await withSourceMaps(context, event);
    return events;
  },
});

/** The ids of the events just before and just after one in its issue. */
export const getNeighbours = operation({
  permission: 'issues:read',
  input: { id: z.int(), event_id: z.string().regex(/^[\da-f]{32}$/), issue_id: z.int() },
  run: ({ db }, event) => neighboursOf(db, event),
});

/** Stores an event whether or not a server is running. */
export const storeEvent = operation({
  permission: 'operator',
  input: { project: Ref, event: z.custom<JsonObject>() },
  async run(context, { project: ref, event }) {
    const project = await requireProject(context.db, ref);
    await requireSettings(context, 'ERRATA_BLOB_URL');
    const { withDirectStore } = await import('../../worker/direct.ts');
    await withDirectStore(context, (store) => store(project, [normalizeEvent(event, { receivedAt: now() })]));
  },
});
