import { randomUUID } from 'node:crypto';
import type { AlertMessage } from '../../db/alert-deliveries.ts';
import type { Db } from '../../db/database.ts';
import { readInstallation } from '../../db/installation.ts';
import type { Issue } from '../../db/issues.ts';
import type { ProjectInfo } from '../../event/extensions.ts';
import type { Config } from '../../settings/environment.ts';
import { formatBytes } from '../../settings/values.ts';
import type { Finding } from './triggers.ts';

export interface AlertContext {
  db: Db;
  config: Config;
}

export async function newMessage(
  { db, config }: AlertContext,
  { id, slug, name }: ProjectInfo,
  reason: AlertMessage['reason'],
): Promise<AlertMessage> {
  const server = config.publicUrl ?? (await readInstallation(db)).url;
  return {
    id: randomUUID(),
    time: new Date().toISOString(),
    reason,
    project: { id, slug, name },
    server,
    held_back: 0,
  };
}

export function aboutIssue(message: AlertMessage, issue: Issue, { event, spike }: Finding): AlertMessage {
  const { id, short_id, title, culprit, times_seen } = issue;
  return {
    ...message,
    issue: { id, short_id, title, culprit, times_seen, url: `${message.server}/issues/${id}/` },
    event: { id: event.eventId, level: event.level, release: event.release, environment: event.environment },
    spike,
  };
}

const heldBackWords = (count: number): string => `${count} ${count === 1 ? 'alert was' : 'alerts were'} held back`;

function headlineOf({ reason, issue, spike, held_back }: AlertMessage): string {
  if (reason === 'disk_full') return "Events are being refused: the server's disk is nearly full";
  if (!issue) return reason === 'test' ? 'Test alert from Errata' : heldBackWords(held_back);
  if (spike) {
    const span = spike.seconds % 60 === 0 ? `${spike.seconds / 60} min` : `${spike.seconds} s`;
    return `Spike in ${issue.short_id} (${spike.events} events in ${span}): ${issue.title}`;
  }
  return `${reason === 'new' ? 'New issue' : 'Regression of'} ${issue.short_id}: ${issue.title}`;
}

const oneLine = (text: string): string => text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]+/gu, ' ');

/** A message for people. Each part is one line of plain text, which a channel must still escape in its own way. */
export function wordsOf(message: AlertMessage): { headline: string; details: string[]; url: string } {
  const { project, issue, event, disk, held_back } = message;
  const details = [
    issue?.culprit && `Where: ${issue.culprit}`,
    event && `Level: ${event.level}`,
    event?.environment && `Environment: ${event.environment}`,
    event?.release && `Release: ${event.release}`,
    disk && `${formatBytes(disk.free_bytes)} is free. Free some space, or remove old events with: errata cleanup`,
    held_back > 0 && `${heldBackWords(held_back)} since the last message, as too many came at once.`,
  ];
  return {
    headline: oneLine(`[${project.slug}] ${headlineOf(message)}`),
    details: details.flatMap((line) => (line ? [oneLine(line)] : [])),
    url: issue?.url ?? `${message.server}/`,
  };
}
