import type { VNode } from 'preact';
import type { StoredReport } from '../../db/reports.ts';
import { eventPath } from '../paths.ts';
import { Link, Section, Time } from './basics.tsx';

export function UserReports({ reports }: { reports: StoredReport[] }): VNode | null {
  if (reports.length === 0) return null;
  return (
    <Section title="User reports">
      <ol class="notes">
        {reports.map(({ name, email, received_at, comments, issue_id, event_id }) => (
          <li>
            <b>{name ?? 'Someone'}</b> <small>{email}</small> <Time at={received_at} />{' '}
            {issue_id && event_id && <Link to={eventPath({ id: issue_id }, event_id)}>event</Link>}
            <p>{comments}</p>
          </li>
        ))}
      </ol>
    </Section>
  );
}
