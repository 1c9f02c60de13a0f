import { errorEvent } from '../../support/events.ts';

export async function examples({ errata, project }) {
  const { projectId } = project;
  const saved = await project.store(errorEvent('First'), [{ type: 'attachment', filename: 'log.txt' }, 'text']);
  const [{ id }] = await errata.query('SELECT id::int FROM attachments WHERE event_id = $1', [saved.event_id]);
  return {
    listEventAttachments: { projectId, eventId: saved.event_id.replaceAll('-', '') },
    listIssueAttachments: { issueId: saved.issue_id },
    openAttachment: { id },
  };
}
