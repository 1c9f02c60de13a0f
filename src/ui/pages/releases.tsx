import type { VNode } from 'preact';
import { NotFoundError } from '../../base/errors.ts';
import { issuesOfRelease, releaseSummaries, releaseSummary } from '../../db/page-queries.ts';
import { listProjects } from '../../db/projects.ts';
import { listCommits, summarizeCommits } from '../../db/release-commits.ts';
import { listDeploys } from '../../db/release-details.ts';
import { parseWholeNumber } from '../../settings/values.ts';
import { counted, whole } from '../format.ts';
import { Badge, Link, OutsideLink, Pager, Section, Table, Time } from '../parts/basics.tsx';
import { chosenPage, chosenProject, PAGE_SIZE, ProjectFilter } from '../parts/filters.tsx';
import { IssueRows, loadTrends } from '../parts/issues.tsx';
import { Page } from '../parts/layout.tsx';
import { releasePath, tagSearchPath, withQuery } from '../paths.ts';
import type { Site } from '../site.ts';
import type { Visit } from '../visit.ts';

const tally = (kind: string, count: number): VNode =>
  count > 0 ? <Badge kind={kind}>{whole(count)}</Badge> : <span class="quiet">–</span>;

async function showReleases(visit: Visit): Promise<VNode> {
  const [project, projects] = await Promise.all([chosenProject(visit), listProjects(visit.db)]);
  const page = chosenPage(visit);
  const releases = await releaseSummaries(visit.db, {
    projectId: project?.id,
    limit: PAGE_SIZE + 1,
    offset: (page - 1) * PAGE_SIZE,
  });
  return (
    <Page title="Releases" narrow>
      <div class="heading">
        <h1>Releases</h1>
        <form class="filters" action={visit.url('/releases/')}>
          <ProjectFilter projects={projects} chosen={project} />
          <button type="submit">Show</button>
        </form>
      </div>
      <Table
        rows={releases.slice(0, PAGE_SIZE)}
        none="No releases. Set the release option of your SDK, and each deploy appears here."
        columns={{
          Release: (release) => <Link to={releasePath(release)}>{release.version}</Link>,
          Project: (release) => release.project,
          'New issues': (release) => tally('new', release.new_issues),
          Regressed: (release) => tally('regressed', release.regressed_issues),
          Created: (release) => <Time at={release.created_at} />,
          'Last event': (release) => (release.last_seen ? <Time at={release.last_seen} /> : 'none'),
        }}
      />
      <Pager
        page={page}
        more={releases.length > PAGE_SIZE}
        pathOf={(to) => withQuery('/releases/', { project: project?.slug, page: to })}
      />
    </Page>
  );
}

async function showRelease(visit: Visit): Promise<VNode> {
  const { db } = visit;
  const release = await releaseSummary(db, parseWholeNumber(visit.param('id')));
  if (!release) throw new NotFoundError('There is no such release.');
  const section = async (kind: 'new' | 'regressed', total: number): Promise<VNode> => {
    const issues = await issuesOfRelease(db, release, kind, PAGE_SIZE);
    return (
      <Section
        title={counted(total, `${kind} issue`)}
        aside={total > issues.length && <small>the {issues.length} with the most events</small>}
      >
        {issues.length > 0 && <IssueRows issues={issues} trends={await loadTrends(db, issues)} />}
      </Section>
    );
  };
  const [commits, [summary], deploys, ...sections] = await Promise.all([
    listCommits(db, [release.id]),
    summarizeCommits(db, [release.id]),
    listDeploys(db, [release.id]),
    section('new', release.new_issues),
    section('regressed', release.regressed_issues),
  ]);
  return (
    <Page title={release.version}>
      <h1>{release.version}</h1>
      <div class="facts">
        <span>{release.project}</span>
        <span>
          {release.released_at ? 'released' : 'created'}{' '}
          <Time at={release.released_at ?? release.created_at} show="full" />
        </span>
        {release.url && <OutsideLink url={release.url} />}
        <Link to={tagSearchPath(release.project, 'sentry:release', release.version)}>All issues seen in it</Link>
      </div>
      {sections}
      <Section title="Deploys">
        <Table
          rows={deploys}
          columns={{
            Environment: (deploy) => deploy.environment,
            Name: (deploy) => <OutsideLink url={deploy.url}>{deploy.name}</OutsideLink>,
            Finished: (deploy) => <Time at={deploy.finished_at} />,
          }}
          none="None. Record one with: sentry-cli deploys new"
        />
      </Section>
      <Section
        title="Commits"
        aside={
          summary &&
          summary.count > commits.length && (
            <small>
              the latest {commits.length} of {whole(summary.count)}
            </small>
          )
        }
      >
        <Table
          rows={commits}
          columns={{
            Message: (commit) => commit.message?.split('\n', 1)[0],
            Commit: (commit) => <code>{commit.commit_id.slice(0, 12)}</code>,
            Author: (commit) => commit.author_name,
            Committed: (commit) => <Time at={commit.committed_at} />,
          }}
          none="None. Send them with: sentry-cli releases set-commits"
        />
      </Section>
    </Page>
  );
}

export function addReleasePages(site: Site): void {
  site.page('member', '/releases', showReleases);
  site.page('member', '/releases/:id', showRelease);
}
