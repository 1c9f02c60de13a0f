// An imported event takes the steps of a live one, from normalizing to its hashes, so that both get the same hashes.
import { normalizeEvent } from '../../../core/event/normalize.ts';
import type { JsonObject } from '../../../core/event/types.ts';
import type { GroupingHash } from '../../../core/grouping/group.ts';
import type { Project } from '../../../core/project.ts';
import { scrubAndPack } from '../../../ingest/screen.ts';
import { now } from '../../../platform/base/clock.ts';
import { messageOf } from '../../../platform/base/errors.ts';
import type { Extensions } from '../../../worker/context.ts';
import type { ItemFailure } from '../../../worker/save.ts';
import { contextFor, fingerprint, processorsFor, runProcessors, unpack } from '../../events/index.ts';
import type { Run } from '../run.ts';
import type { SentryIssue } from '../shapes.ts';
import type { IssueContent } from './read.ts';

export type GroupedEvent = ReturnType<typeof fingerprint>[number];

/** An issue that is ready to be saved. */
export interface Arrival extends Pick<IssueContent, 'comments' | 'firstRelease'> {
  source: SentryIssue;
  /** Oldest first. */
  events: GroupedEvent[];
  /** The hashes of each form of the bug, starting with those of its newest event. */
  hashes: GroupingHash[][];
}

/** The returned function serves one batch, as a worker's context does. */
export async function openGrouping({ context: services, report }: Run, project: Project, extensions: Extensions) {
  const context = contextFor(project, services.db.within([project.id]), services);
  const processors = await processorsFor(extensions, context);

  async function group(payloads: JsonObject[], failures: ItemFailure[]): Promise<GroupedEvent[]> {
    const receivedAt = now();
    const queued = payloads.map((payload) =>
      scrubAndPack(project.settings, normalizeEvent(payload, { receivedAt, keepOldTimestamp: true }), receivedAt),
    );
    const drafts = unpack(queued, processors.length > 0, failures);
    return fingerprint(await runProcessors(processors, drafts, context), project.settings, failures);
  }

  return async (source: SentryIssue, { comments, firstRelease, ...content }: IssueContent): Promise<Arrival> => {
    const failures: ItemFailure[] = [];
    const events = await group(content.events, failures);
    for (const { error } of failures) report.omit('event', source.shortId, messageOf(error));
    const hashes = [...events, ...(await group(content.variants, []))].map((event) => event.hashes);
    return { source, comments, firstRelease, events: events.reverse(), hashes };
  };
}
