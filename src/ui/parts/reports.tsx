import type { VNode } from 'preact';
import type { StoredReport } from '../../db/reports.ts';
import { counted } from '../format.ts';
import { eventPath } from '../paths.ts';
import { Fold, Link, Section, Time } from './basics.tsx';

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
