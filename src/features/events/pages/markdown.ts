import { traceLines } from '../../../core/event/trace-text.ts';
import { counted, tagName, utc } from '../../../ui/format.ts';
import type { Issue } from '../../issues/index.ts';
import type { StoredEvent } from '../queries/events.ts';

/** The fence is longer than any run of backticks inside, so that the text cannot end it. */
function fenced(lines: string[]): string {
  const text = lines.join('\n');
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}

/** Text to paste into a ticket or a chat. All that a client wrote is inside code blocks. */
export function issueMarkdown(issue: Issue, event: StoredEvent, url: string): string {
  const counts = `${counted(issue.times_seen, 'event')}, ${counted(issue.users_seen, 'user')}`;
  return [
    `**[${issue.short_id}](${url})**: ${counts}, first seen ${utc(issue.first_seen)}, last seen ${utc(issue.last_seen)}`,
    fenced(traceLines(event.data)),
    fenced(Object.entries(event.tags).map(([key, value]) => `${tagName(key)}: ${value}`)),
  ].join('\n\n');
}
