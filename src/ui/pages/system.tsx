import type { VNode } from 'preact';
import { VERSION } from '../../base/package.ts';
import { listProjects } from '../../db/projects.ts';
import { currentJump } from '../../db/schedule-clock.ts';
import { diskUse } from '../../maintenance/disk-use.ts';
import { explainJump } from '../../maintenance/schedule.ts';
import { listFailures, queueStatus, retryFailures } from '../../queue/failures.ts';
import type { Usage } from '../../queue/room.ts';
import { formatBytes } from '../../settings/values.ts';
import { counted, whole } from '../format.ts';
import { AdminPage } from '../parts/admin-page.tsx';
import { Figures, Section, Table, Time } from '../parts/basics.tsx';
import { Action } from '../parts/forms.tsx';
import type { Site } from '../site.ts';
import type { Visit } from '../visit.ts';

const MOST_FAILURES_SHOWN = 100;

function Waiting({ usage: { batches, bytes, oldest } }: { usage: Usage }): VNode {
  if (oldest === undefined) return <>empty</>;
  return (
    <>
      {whole(batches)} in {formatBytes(bytes)}{' '}
      <small>
        the oldest came <Time at={new Date(oldest)} />
      </small>
    </>
  );
}

async function showSystem({ services, db }: Visit): Promise<VNode> {
  const listing = listFailures(services);
  const [queue, failures, disk, projects, jump] = await Promise.all([
    queueStatus(services, listing),
    listing,
    diskUse(services),
    listProjects(db),
    services.config.databaseUrl ? undefined : currentJump(db),
  ]);
  return (
    <AdminPage title="Queue and disk">
      {jump && <p class="message">{explainJump(jump)}.</p>}
      <Section title="Queue" aside={<small>Errata {VERSION}</small>}>
        <Figures
          of={{
            'Kept in': queue.backend === 'redis' ? 'Redis' : `Postgres${queue.redis_is_away ? ' (Redis is away)' : ''}`,
            'Batches waiting': <Waiting usage={queue.backlog} />,
            "This node's spool": <Waiting usage={queue.spool} />,
            Failed: whole(queue.failed),
          }}
        />
      </Section>
      <Section title="Disk">
        <Figures
          of={{
            Database: formatBytes(disk.database),
            'Events in it': formatBytes(disk.events),
            'Attachments and source maps': formatBytes(disk.blobs),
            Spool: formatBytes(disk.spool),
            'Free on this node': formatBytes(disk.free),
            ...(services.disk && { 'Room for events': formatBytes(services.disk.room) }),
          }}
        />
      </Section>
      <Section
        title="Failed items"
        aside={failures.length > 0 && <Action to="/admin/retry">Retry all {whole(failures.length)}</Action>}
      >
        <Table
          rows={failures.slice(0, MOST_FAILURES_SHOWN)}
          none="Nothing has failed."
          columns={{
            Reason: (failure) => failure.reason,
            Item: (failure) => <code>{`${failure.kind} ${failure.id}`}</code>,
            Project: (failure) => projects.find(({ id }) => id === failure.project_id)?.slug,
            Failed: (failure) => <Time at={failure.failed_at} />,
          }}
        />
      </Section>
    </AdminPage>
  );
}

export function addSystemPages(site: Site): void {
  site.page('admin', '/admin/system', showSystem);
  site.form('admin', '/admin/retry', async ({ services }) => ({
    notice: `Queued ${counted(await retryFailures(services), 'item')} again.`,
  }));
}
