import type { VNode } from 'preact';
import { formatBytes } from '../../platform/base/values.ts';
import { VERSION } from '../../platform/package.ts';
import type { Usage } from '../../platform/queue/fair-share.ts';
import { counted, whole } from '../../ui/format.ts';
import { AdminPage } from '../../ui/parts/admin-page.tsx';
import { Figures, Section, Table, Time } from '../../ui/parts/basics.tsx';
import { Action } from '../../ui/parts/forms.tsx';
import type { PageRequest } from '../../ui/request.ts';
import type { Site } from '../../ui/site.ts';
import { getClockWarning } from '../cleanup/index.ts';
import { listProjects } from '../projects/index.ts';
import { getDiskShortage, getDiskUse, getQueueStatus, retryFailures } from './operations.ts';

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

async function showSystem({ run }: PageRequest): Promise<VNode> {
  const [{ failed, ...queue }, disk, projects, warning] = await Promise.all([
    run(getQueueStatus, {}),
    run(getDiskUse, {}),
    run(listProjects, {}),
    run(getClockWarning, {}),
  ]);
  return (
    <AdminPage title="Queue and disk">
      {warning && <p class="message">{warning}.</p>}
      <Section title="Queue" aside={<small>Errata {VERSION}</small>}>
        <Figures
          of={{
            'Kept in': queue.backend === 'redis' ? 'Redis' : `Postgres${queue.redis_is_away ? ' (Redis is away)' : ''}`,
            'Batches waiting': <Waiting usage={queue.backlog} />,
            "This node's spool": <Waiting usage={queue.spool} />,
            Failed: whole(failed.length),
          }}
        />
      </Section>
      <Section title="Disk">
        <Figures
          of={{
            Database: formatBytes(disk.database),
            'Events in it': formatBytes(disk.events),
            'Attachments and source maps': formatBytes(disk.blobs),
            Spool: formatBytes(queue.spool.bytes),
            'Free on this node': formatBytes(disk.free),
            ...(disk.room !== undefined && { 'Room for events': formatBytes(disk.room) }),
          }}
        />
      </Section>
      <Section
        title="Failed items"
        aside={failed.length > 0 && <Action to="/admin/retry">Retry all {whole(failed.length)}</Action>}
      >
        <Table
          rows={failed.slice(0, MOST_FAILURES_SHOWN)}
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

/** Says that events are being lost for lack of disk space. */
async function diskNotice({ run }: PageRequest): Promise<VNode | null> {
  const shortage = await run(getDiskShortage, {});
  if (!shortage) return null;
  return (
    <p class="message bad" role="alert">
      The server's disk is nearly full, with {formatBytes(shortage.free)} free, so new events or attachments of{' '}
      {shortage.isFull ? 'all projects' : shortage.projects.join(', ')} are refused. Free some space, or remove old
      events with <code>errata cleanup</code>.
    </p>
  );
}

export function register(site: Site): void {
  site.section('every page', diskNotice);
  site.tab('admin', 'Admin', 'Queue and disk', '/admin/system/');
  site.page('admin', '/admin/system', showSystem);
  site.form('admin', '/admin/retry', async ({ run }) => ({
    notice: `Queued ${counted(await run(retryFailures, {}), 'item')} again.`,
  }));
}
