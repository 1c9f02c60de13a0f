import type { VNode } from 'preact';
import { Section, Table, Time } from '../../../ui/parts/basics.tsx';
import { Action } from '../../../ui/parts/forms.tsx';
import type { PageRequest } from '../../../ui/request.ts';
import type { Site } from '../../../ui/site.ts';
import { namedProject, PROJECT_SETTINGS, projectPath } from '../../projects/index.ts';
import { listDiscarded, undiscardIssue } from '../operations/triage.ts';

async function discardedIssues(request: PageRequest): Promise<VNode> {
  const project = await namedProject(request);
  const discarded = await request.run(listDiscarded, { projects: [project.id] });
  return (
    <Section title="Discarded issues">
      <Table
        rows={discarded}
        none="No issue's events are being discarded."
        columns={{
          Title: (issue) => issue.title,
          Issue: (issue) => <code>{issue.short_id}</code>,
          Since: (issue) => <Time at={issue.discarded_at} />,
          Actions: (issue) => (
            <Action to={projectPath(project, 'undiscard')} values={{ issue: issue.id }}>
              Accept again
            </Action>
          ),
        }}
      />
    </Section>
  );
}

export function register(site: Site): void {
  site.section(PROJECT_SETTINGS, discardedIssues);
  site.form('projects:manage', '/projects/:project/undiscard', async (request) => {
    await request.run(undiscardIssue, request.form('issue'));
    return { notice: 'Such events are stored again.' };
  });
}
