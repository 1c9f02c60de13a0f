import type { VNode } from 'preact';
import type { GroupingHash } from '../../../core/grouping/hash.ts';
import { lastSteps } from '../../../platform/base/period.ts';
import { DAY, HOUR } from '../../../platform/base/time.ts';
import type { Runner } from '../../../platform/operations/operation.ts';
import { counted, sum, tagName, whole } from '../../../ui/format.ts';
import { Figures, Fold, Link, OutsideLink, Section, Time } from '../../../ui/parts/basics.tsx';
import { BarChart } from '../../../ui/parts/chart.tsx';
import { Form, useTyped } from '../../../ui/parts/forms.tsx';
import { describeActivity } from '../activity.ts';
import { countEvents, describeIssue, getIssueTags } from '../operations/read.ts';
import { eventPath, issuePath, releasePath, tagSearchPath } from '../paths.ts';
import type { Activity } from '../queries/activity.ts';
import type { Issue } from '../queries/issues.ts';
import type { TagSummary } from '../queries/tags.ts';

/** Each repeats a part of the tag before it. */
const REDUNDANT_TAGS = ['browser.name', 'os.name', 'runtime.name'];

function Shares({ tag, project }: { tag: TagSummary; project: string }): VNode {
  const shares = tag.top.map(({ times_seen }) => (100 * times_seen) / tag.total);
  const percent = (rank: number): string => `${Math.round(shares[rank] ?? 0) || '<1'}%`;
  return (
    <details>
      <summary>
        <span>{tagName(tag.key)}</span>
        <span>{tag.top[0]?.value}</span>
        <span class="quiet">{percent(0)}</span>
        <svg aria-hidden="true">
          {shares.map((share, rank) => (
            <rect x={`${sum(shares.slice(0, rank)) + rank / 2}%`} width={`${share}%`} height="4" />
          ))}
        </svg>
      </summary>
      <ul>
        {tag.top.map(({ value, times_seen }, rank) => (
          <li>
            <Link to={tagSearchPath(project, tag.key, value)} title={value}>
              {value}
            </Link>
            <span class="quiet">{`${whole(times_seen)} · ${percent(rank)}`}</span>
          </li>
        ))}
        {tag.distinct > tag.top.length && <li class="quiet">and other values</li>}
      </ul>
    </details>
  );
}

function Entry({ entry, issue }: { entry: Activity; issue: Issue }): VNode {
  const { text, url, event_id: eventId } = entry.data;
  const what = describeActivity(entry);
  return (
    <li>
      <b>{entry.actor ?? 'Errata'}</b> {eventId ? <Link to={eventPath(issue, eventId)}>{what}</Link> : what}{' '}
      <Time at={entry.at} />
      {(text || url) && (
        <p>
          <OutsideLink url={url}>{text}</OutsideLink>
        </p>
      )}
    </li>
  );
}

function History({ issue, activity }: { issue: Issue; activity: Activity[] }): VNode {
  return (
    <Section title="Activity" id="activity">
      <Form to={`${issuePath(issue)}comments`} class="comment">
        <textarea
          name="comment"
          rows={2}
          required
          aria-label="Comment"
          placeholder="Leave a note for the team"
          value={useTyped('comment')?.[0]}
        />
        <button type="submit">Comment</button>
      </Form>
      <ol class="notes">
        {activity.map((entry) => (
          <Entry entry={entry} issue={issue} />
        ))}
      </ol>
    </Section>
  );
}

const GROUPED_BY: Record<string, string> = {
  app: 'The same error in your own frames',
  system: 'The same error in all frames',
  message: 'The same message',
  fingerprint: "The event's own fingerprint",
  rule: 'A fingerprint rule of the project',
};

function Grouping({ hashes }: { hashes: GroupingHash[] }): VNode {
  return (
    <Section title="Grouped by">
      {hashes.map(({ source, parts, hash, version }, index) => (
        <Fold title={GROUPED_BY[source] ?? `The same ${source}`} open={index === 0 && parts.length < 12}>
          <ul class="hashed" title={`Hash ${hash}, rules version ${version}`}>
            {parts.map((part) => (
              <li>
                <code>{part}</code>
              </li>
            ))}
          </ul>
        </Fold>
      ))}
    </Section>
  );
}

function Seen({ at, release }: { at: Date; release: string | null }): VNode {
  return (
    <>
      <Time at={at} />
      <small>{release}</small>
    </>
  );
}

/** What holds for the whole issue, beside the one event that is shown. */
export async function issueSidebar(run: Runner, issue: Issue, project: string, reports: VNode): Promise<VNode> {
  const chart = async (title: string, steps: number, stepMs: number): Promise<VNode> => {
    const period = lastSteps(steps, stepMs);
    const counts = (await run(countEvents, { issues: [issue.id], period })).get(issue.id) ?? [];
    return (
      <Section title={title} aside={<small>{counted(sum(counts), 'event')}</small>}>
        <BarChart series={[['events', counts]]} period={period} />
      </Section>
    );
  };
  const [tags, { releases, activity, hashes }, ...charts] = await Promise.all([
    run(getIssueTags, { issue: issue.id, values: 5 }),
    run(describeIssue, { issue: issue.id }),
    chart('Last 24 hours', 24, HOUR),
    chart('Last 30 days', 30, DAY),
  ]);
  return (
    <aside aria-label="The whole issue">
      <Figures
        of={{
          Events: whole(issue.times_seen),
          Users: whole(issue.users_seen),
          'First seen': <Seen at={issue.first_seen} release={issue.first_release} />,
          'Last seen': <Seen at={issue.last_seen} release={issue.last_release} />,
        }}
      />
      {charts}
      {reports}
      <Section title="Common tags">
        <div class="shares">
          {tags
            .filter(({ key }) => !REDUNDANT_TAGS.includes(key))
            .map((tag) => (
              <Shares tag={tag} project={project} />
            ))}
        </div>
      </Section>
      {releases.length > 0 && (
        <Section title="Releases">
          <ul class="shares">
            {releases.map((release) => (
              <li>
                <Link to={releasePath(release)}>{release.version}</Link>
                <span class="quiet">{counted(release.times_seen, 'event')}</span>
              </li>
            ))}
          </ul>
        </Section>
      )}
      <History issue={issue} activity={activity} />
      <Grouping hashes={hashes} />
    </aside>
  );
}
