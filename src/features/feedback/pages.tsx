import type { VNode } from 'preact';
import { counted } from '../../ui/format.ts';
import { Fold, Link, Section, Time } from '../../ui/parts/basics.tsx';
import type { Site } from '../../ui/site.ts';
import { eventPath } from '../issues/index.ts';
import { namedProject, PROJECT_OVERVIEW } from '../projects/index.ts';
import { listUserReports } from './operations.ts';
import type { StoredReport } from './queries.ts';

const LATEST_REPORTS = 3;

export function UserReports({ reports }: { reports: StoredReport[] }): VNode | null {
  if (reports.length === 0) return null;
  const list = (some: StoredReport[]): VNode => (
    <ol class="notes">
      {some.map(({ name, email, received_at, comments, issue_id, event_id }) => (
        <li>
          <b>{name ?? 'Someone'}</b> <small>{email}</small> <Time at={received_at} />{' '}
          {issue_id && event_id && <Link to={eventPath({ id: issue_id }, event_id)}>event</Link>}
          <p>{comments}</p>
        </li>
      ))}
    </ol>
  );
  const earlier = reports.slice(LATEST_REPORTS);
  return (
    <Section title="User reports">
      {list(reports.slice(0, LATEST_REPORTS))}
      {earlier.length > 0 && <Fold title={counted(earlier.length, 'earlier report')}>{list(earlier)}</Fold>}
    </Section>
  );
}

export function register(site: Site): void {
  site.section(PROJECT_OVERVIEW, async (request) => {
    const { id } = await namedProject(request);
    return <UserReports reports={await request.run(listUserReports, { projectId: id })} />;
  });
}
