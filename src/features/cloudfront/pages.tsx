import { Copyable, Section } from '../../ui/parts/basics.tsx';
import type { Site } from '../../ui/site.ts';
import { PROJECT_EXPORT } from '../export/index.ts';
import { namedProject } from '../projects/index.ts';

export function register(site: Site): void {
  site.section(PROJECT_EXPORT, async (request) => (
    <Section title="Import CloudFront logs">
      <p class="quiet">
        Errors that never reach an SDK are in the CDN's access logs. This command turns their 5xx rows into events, from
        a file, a directory or a bucket. Importing a log again adds nothing.
      </p>
      <Copyable text={`errata import cloudfront s3://BUCKET/PREFIX --project ${(await namedProject(request)).slug}`} />
    </Section>
  ));
}
