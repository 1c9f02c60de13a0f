import type { VNode } from 'preact';
import { UserError } from '../../base/errors.ts';
import { prepareExport } from '../../integrations/export/export.ts';
import { Copyable, Section } from '../parts/basics.tsx';
import { Field, Form, Select, Submit } from '../parts/forms.tsx';
import { namedProject, ProjectPage } from '../parts/project-page.tsx';
import { projectPath } from '../paths.ts';
import { Refused } from '../refused.ts';
import type { Site } from '../site.ts';
import type { Visit } from '../visit.ts';

async function showExport(visit: Visit): Promise<VNode> {
  const project = await namedProject(visit);
  return (
    <ProjectPage project={project} title="Export">
      <Section title="Export events">
        <Form to={projectPath(project, 'export')} class="stack">
          <Field label="Matching this search" name="query" placeholder="Empty for all events" />
          <div class="row">
            <Field label="Since" name="since" placeholder="7d, or a date in UTC" />
            <Field label="Until" name="until" placeholder="now" />
            <Field label="Query parameters as columns" name="queryParams" placeholder="foo,bar" />
            <Select
              label="Format"
              name="format"
              options={[
                ['csv', 'CSV'],
                ['jsonl', 'JSON Lines'],
              ]}
            />
            <Submit>Download</Submit>
          </div>
        </Form>
      </Section>
      <Section title="Import CloudFront logs">
        <p class="quiet">
          Errors that never reach an SDK are in the CDN's access logs. This command turns their 5xx rows into events,
          from a file, a directory or a bucket. Importing a log again adds nothing.
        </p>
        <Copyable text={`errata import cloudfront s3://BUCKET/PREFIX --project ${project.slug}`} />
      </Section>
    </ProjectPage>
  );
}

/** A download holds a database connection for as long as its reader takes, and ingestion needs the others. */
const MOST_DOWNLOADS = 2;
let downloads = 0;

async function download(visit: Visit): Promise<undefined> {
  const { id, slug } = await namedProject(visit);
  const typed = Object.fromEntries(
    ['format', 'query', 'since', 'until', 'queryParams'].map((name) => [name, visit.field(name)]),
  );
  const { format, notice, writeTo } = await prepareExport(visit.db, id, typed);
  // A file has no place for the notice.
  if (notice) throw new UserError(notice);
  if (downloads >= MOST_DOWNLOADS)
    throw new Refused(429, `${downloads} exports are running. Try again when one has ended`);
  downloads++;
  await writeTo(visit.response.attachment(`${slug}-events.${format}`)).finally(() => downloads--);
}

export function addExportPages(site: Site): void {
  site.page('member', '/projects/:project/export', showExport);
  site.form('member', '/projects/:project/export', download, showExport);
}
