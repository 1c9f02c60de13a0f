import { describeActivity, listActivity } from '../db/activity.ts';
import { attachmentsOfIssue } from '../db/attachments.ts';
import type { Db } from '../db/database.ts';
import { eventOfIssue } from '../db/events.ts';
import { listHashes } from '../db/hashes.ts';
import type { Issue } from '../db/issues.ts';
import { listReports } from '../db/reports.ts';
import { summarizeTags, type TagSummary } from '../db/tags.ts';
import { traceLines } from '../event/trace-text.ts';
import { formatBytes } from '../settings/values.ts';
import { formatTime, type JsonOption, print, printJson, tableLines } from './output.ts';

const section = (title: string, lines: string[]): string[] =>
  lines.length > 0 ? ['', title, ...lines.map((line) => `  ${line}`)] : [];

const shares = ({ top, total }: TagSummary): string =>
  top.map(({ value, times_seen }) => `${value} (${Math.round((100 * times_seen) / total)}%)`).join(', ');

const seen = (time: Date, release: string | null): string => formatTime(time) + (release ? ` in ${release}` : '');

export async function showIssue(db: Db, issue: Issue, { json }: JsonOption): Promise<void> {
  const [event, hashes, tags, attachments, reports, activity] = await Promise.all([
    eventOfIssue(db, issue.id, 'latest'),
    listHashes(db, issue.id),
    summarizeTags(db, issue.id, 3),
    attachmentsOfIssue(db, issue.id),
    listReports(db, { projectId: issue.project_id, issueId: issue.id }),
    listActivity(db, issue.id),
  ]);
  if (json)
    return printJson({
      ...issue,
      latest_event: event ?? null,
      hashes,
      tags,
      attachments,
      user_reports: reports,
      activity,
    });

  print(
    `${issue.short_id}  ${issue.title}`,
    ...tableLines([
      ['  id', issue.id],
      ['  status', `${issue.status}${issue.regressed_at ? ', regressed' : ''}`],
      ['  level', issue.level],
      ['  culprit', issue.culprit],
      ['  events', `${issue.times_seen}, from ${issue.users_seen} users`],
      ['  first seen', seen(issue.first_seen, issue.first_release)],
      ['  last seen', seen(issue.last_seen, issue.last_release)],
    ]),
    ...section(`Latest event ${event?.event_id}`, event ? traceLines(event.data) : []),
    ...section('Tags', tableLines(tags.map((tag) => [tag.key, shares(tag)]))),
    ...section(
      'Grouped by',
      hashes.flatMap(({ source, hash, version, parts }) => [
        `${source} hash ${hash}, rules version ${version}`,
        ...parts.map((part) => `  ${part}`),
      ]),
    ),
    ...section(
      'Attachments (read one with: errata attachment ID)',
      tableLines(attachments.map((file) => [file.id, file.name, formatBytes(file.size), file.content_type])),
    ),
    ...section(
      'User reports',
      tableLines(reports.map((report) => [report.received_at, report.name ?? report.email, report.comments])),
    ),
    ...section(
      'Activity',
      tableLines(
        activity.map((entry) => [
          entry.at,
          entry.actor ?? 'Errata',
          describeActivity(entry),
          entry.data.text,
          entry.data.url,
        ]),
      ),
    ),
  );
}
