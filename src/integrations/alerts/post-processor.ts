import { groupBy } from '../../base/collections.ts';
import { type Alert, hasAlerts, loadWatches, lockAlerts, saveWatches, type Watch } from '../../db/alerts.ts';
import type { Db } from '../../db/database.ts';
import { findIssue } from '../../db/issues.ts';
import type { PostProcessor, SavedEvent } from '../../event/extensions.ts';
import type { WorkerContext } from '../../worker/context.ts';
import { aboutIssue, newMessage } from './message.ts';
import { throttled } from './throttle.ts';
import { type Finding, findTriggers } from './triggers.ts';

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

/** Only writes deliveries, in the transaction that retires the events. The sender does the rest. */
export const alertPostProcessor: PostProcessor<WorkerContext> = {
  name: 'alerts',
  appliesTo: ({ db, project }) => hasAlerts(db, project.id),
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
