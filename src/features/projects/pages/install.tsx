import type { VNode } from 'preact';
import type { ProjectSummary } from '../../../core/project.ts';
import { Copyable, Section } from '../../../ui/parts/basics.tsx';
import { useRequest } from '../../../ui/request.ts';
import { projectPath } from './project-page.tsx';

const snippets = (dsn: string): Record<string, [install: string, code: string]> => ({
  Browser: [
    'npm install @sentry/browser',
    `import * as Sentry from '@sentry/browser';\n\nSentry.init({ dsn: '${dsn}' });`,
  ],
  'Node.js': ['npm install @sentry/node', `import * as Sentry from '@sentry/node';\n\nSentry.init({ dsn: '${dsn}' });`],
  Python: ['pip install sentry-sdk', `import sentry_sdk\n\nsentry_sdk.init(dsn="${dsn}")`],
  Ruby: ['bundle add sentry-ruby', `require 'sentry-ruby'\n\nSentry.init { |config| config.dsn = '${dsn}' }`],
  Go: ['go get github.com/getsentry/sentry-go', `err := sentry.Init(sentry.ClientOptions{Dsn: "${dsn}"})`],
  PHP: ['composer require sentry/sentry', `\\Sentry\\init(['dsn' => '${dsn}']);`],
  Java: ['implementation("io.sentry:sentry:8.+")', `Sentry.init(options -> options.setDsn("${dsn}"));`],
  '.NET': ['dotnet add package Sentry', `SentrySdk.Init(options => options.Dsn = "${dsn}");`],
});

/** How to send events to a project. Until one has come, the page watches for it. */
export function Install({ project, dsn }: { project: ProjectSummary; dsn: string | null }): VNode {
  const request = useRequest();
  if (!dsn) return <p class="message bad">Every key of {project.slug} is disabled, so it accepts no events.</p>;
  return (
    <>
      {!project.first_event_at && (
        <p class="message waiting" role="status" data-watch={request.url(projectPath(project, 'first-event'))}>
          Waiting for the first event of <b>{project.slug}</b>. Set up an SDK, or run{' '}
          <code>errata send-test {project.slug}</code>
        </p>
      )}
      <Section title="DSN">
        <Copyable text={dsn} />
      </Section>
      <Section title="Any Sentry SDK works">
        <div class="snippets">
          {Object.entries(snippets(dsn)).map(([platform, [install, code]], index) => (
            <>
              <label>
                <input type="radio" class="unseen" name="platform" checked={index === 0} />
                {platform}
              </label>
              <div>
                <Copyable text={install} />
                <Copyable text={code} />
              </div>
            </>
          ))}
        </div>
      </Section>
    </>
  );
}
