import { z } from 'zod';
import { UserError } from '../../platform/base/errors.ts';
import { linesOf } from '../../platform/base/lines.ts';
import { parseChoice, parseTime } from '../../platform/base/values.ts';
import { Ref, typed } from '../../platform/operations/input.ts';
import { operation } from '../../platform/operations/operation.ts';
import { eventsByArrival } from '../events/index.ts';
import { allFeatures } from '../feature.ts';
import { prepareSearch } from '../issues/index.ts';
import { requireProject } from '../projects/index.ts';
import { csvLayout, jsonLinesLayout } from './formats.ts';
import { copyEvents } from './queries.ts';
import { parseParamNames } from './query-params.ts';

const TimeOrEmpty = typed((text) => (text ? parseTime(text, 'ago') : undefined)).optional();

/** No event is read until `content` is, so a mistake is known before a file is opened or a response begun. */
export const exportEvents = operation({
  permission: 'issues:read',
  input: {
    project: Ref,
    format: typed((text) => parseChoice(text || 'csv', ['csv', 'jsonl'] as const)).default('csv'),
    query: z.string().default(''),
    since: TimeOrEmpty,
    until: TimeOrEmpty,
    queryParams: z.string().default(''),
  },
  needsAllEvents: true,
  async run(context, { project, format, query, since: start, until: end, queryParams }) {
    const { db } = context;
    const { id } = await requireProject(db, project);
    const params = parseParamNames(queryParams);
    if (start && end && start >= end) throw new UserError('since must be earlier than until');
    const search = await prepareSearch(context, 'events', { query, projects: [String(id)], environment: [] });

    const addedColumns = async () =>
      Promise.all((await allFeatures()).flatMap((feature) => feature.exportColumns?.(db, id) ?? []));
    const layout = format === 'csv' ? await csvLayout(await addedColumns(), params) : jsonLinesLayout(params);
    const events = await eventsByArrival(search.db, search.filter, { start, end }, layout.paths);
    async function* content(): AsyncGenerator<string> {
      yield layout.header;
      for await (const lines of linesOf(copyEvents(db, events, format, layout.paths.length > 0)))
        yield layout.render(lines);
    }
    return { format, content: content() };
  },
  // The query is left out, because it may name a person.
  audit: ({ project, format, query }) => ({ action: 'events.export', project, format, filtered: query !== '' }),
});
