import type { UserReport } from '../../core/event/types.ts';
import { readUserReport } from '../../core/protocol/reports.ts';
import type { ItemKind } from '../../ingest/item-kind.ts';
import { scrubReport } from '../../ingest/screen.ts';

export default {
  module: import.meta.url,
  name: 'report',
  section: 'reports',
  types: ['user_report', 'feedback'],
  category: 'feedback',

  parse(payload, { request, result }) {
    const { settings, receivedAt } = request;
    const report = scrubReport(settings, readUserReport(payload, request.eventId));
    if (request.endpoint === 'user-feedback') {
      const { id, eventId, name, email, comments } = report;
      result.reply = { id, eventID: eventId, name, email, comments, dateCreated: new Date(receivedAt) };
    }
    return [{ ...report, receivedAt }];
  },

  async save(reports, { tx, project, count }) {
    // The thread that only parses does not load the queries.
    const { addReport } = await import('./queries.ts');
    for (const report of reports) {
      count(report.receivedAt, (await addReport(tx, project.id, report)) ? 'stored' : 'duplicate', 'user_report');
    }
  },

  expire: { name: 'user reports', table: 'internal.reports', by: 'event' },
} satisfies ItemKind<UserReport & { receivedAt: number }>;
