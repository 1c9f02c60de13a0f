import type { PostProcessor, SavedEvent } from '../../core/event/extensions.ts';
import { groupBy } from '../../platform/base/collections.ts';
import type { Db } from '../../platform/db/database.ts';
import type { WorkerContext } from '../../worker/context.ts';
import { findIssue } from '../issues/index.ts';
import { aboutIssue, newMessage } from './message.ts';
import { type Alert, loadWatches, lockAlerts, saveWatches, selectAlerts } from './queries/alerts.ts';
import { throttled } from './throttle.ts';
import { type Finding, findTriggers, type Watch } from './triggers.ts';

async function watchIssues(db: Db, alert: Alert, byIssue: Map<number, SavedEvent[]>): Promise<Finding[]> {
  const known = await loadWatches(db, alert.id, [...byIssue.keys()]);
  const changed = new Map<number, Watch>();
  const findings = [...byIssue].flatMap(([issueId, events]) => {
    const watch = known.get(issueId) ?? {};
    const before = JSON.stringify(watch);
    const found = findTriggers(alert, watch, events);
    if (JSON.stringify(watch) !== before) changed.set(issueId, watch);
    return found;
  });
  await saveWatches(db, alert.id, changed);
  return findings;
}

/** It only queues deliveries, in the transaction that marks the events as post-processed. */
export const alertPostProcessor: PostProcessor<WorkerContext> = {
  name: 'alerts',
  appliesTo: async ({ db, project }) => Boolean(await selectAlerts(db, project.id).select('id').first()),
  async postProcess(events, context) {
    const { db, project } = context;
    const byIssue = groupBy(events, (event) => event.issueId);
    for (const alert of await lockAlerts(db, project.id)) {
      const findings = await watchIssues(db, alert, byIssue);
      await throttled(db, alert, findings, async (finding) => {
        const issue = await findIssue(db, finding.event.issueId);
        return issue && aboutIssue(await newMessage(context, project, finding.reason), issue, finding);
      });
    }
  },
};
