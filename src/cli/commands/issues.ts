import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import { UserError } from '../../base/errors.ts';
import { openAttachment } from '../../blobs/attachments.ts';
import type { Db } from '../../db/database.ts';
import { mergeIssues } from '../../db/issue-merge.ts';
import { deleteIssues, listDiscarded, stopDiscarding } from '../../db/issue-removal.ts';
import { changeStatus, type StatusChange } from '../../db/issue-status.ts';
import { getIssue, type Issue } from '../../db/issues.ts';
import { getProject } from '../../db/projects.ts';
import { SORTS, type Sort, searchIssues } from '../../db/search.ts';
import { parseTime, parseWholeNumber } from '../../settings/values.ts';
import { ACTOR, define, jsonOption, parsed, projectOption, requireSettings, run, wholeNumber } from '../command.ts';
import { confirm } from '../confirm.ts';
import { type JsonOption, print, printList, remark } from '../output.ts';
import { showIssue } from '../show-issue.ts';

const getIssues = (db: Db, refs: string[]): Promise<Issue[]> => Promise.all(refs.map((ref) => getIssue(db, ref)));
const names = (issues: Issue[]): string => issues.map((issue) => issue.short_id).join(', ');

function setStatus(refs: string[], change: StatusChange, done: string): Promise<void> {
  return run(async ({ db }) => {
    const issues = await getIssues(db, refs);
    await changeStatus(db, issues, change, { actor: ACTOR });
    print(`${done} ${names(issues)}.`);
  });
}

interface ListOptions extends JsonOption {
  project?: string;
  query?: string;
  sort: Sort;
  limit: number;
}

async function list(db: Db, options: ListOptions): Promise<void> {
  const projectIds = options.project ? [(await getProject(db, options.project)).id] : [];
  const { issues, total, atLeast, notice } = await searchIssues(db, { ...options, projectIds });
  printList(issues, options, options.query ? 'No issue matches.' : 'No issues yet. Try: errata send-test', {
    ISSUE: (issue) => issue.short_id,
    STATUS: (issue) => issue.status,
    LEVEL: (issue) => issue.level,
    EVENTS: (issue) => issue.times_seen,
    USERS: (issue) => issue.users_seen,
    'LAST SEEN': (issue) => issue.last_seen,
    TITLE: (issue) => issue.title,
  });
  if (notice) remark(notice);
  if (total > issues.length)
    remark(`These are ${issues.length} of ${total}${atLeast ? ' or more' : ''}. See more with --limit.`);
}

function registerReading(program: Command, issues: Command): void {
  define(
    issues,
    'list',
    'List and search issues',
    'issues list',
    "issues list --query 'is:unresolved environment:prod age:-24h timeout' --sort count",
  )
    .addOption(projectOption())
    .option('--query <query>', 'is:, level:, release:, environment:, age:, TAG:VALUE and free text')
    .addOption(new Option('--sort <order>', 'highest or latest first').choices(SORTS).default('last-seen'))
    .option('--limit <count>', 'how many to show', wholeNumber('--limit', 1), 100)
    .addOption(jsonOption())
    .action((options: ListOptions) => run(({ db }) => list(db, options)));

  define(issues, 'show <id>', 'Show the stack trace, tags, grouping and history', 'issues show DEFAULT-1')
    .addOption(jsonOption())
    .action((ref: string, options: JsonOption) =>
      run(async ({ db }) => showIssue(db, await getIssue(db, ref), options)),
    );

  define(
    program,
    'attachment <id>',
    'Write out an attachment that "issues show" lists',
    'attachment 7 --output screen.png',
  )
    .option('--output <file>', 'write to a new file, not to standard output')
    .action((id: string, { output }: { output?: string }) =>
      run(async (services) => {
        await requireSettings(services, 'ERRATA_BLOB_URL');
        const { db, blobs } = services;
        if (!output && process.stdout.isTTY)
          throw new UserError('An attachment can hold anything. Use --output FILE, or a pipe');
        const { stream } = await openAttachment(db, blobs, parseWholeNumber(id));
        await (output
          ? pipeline(stream, createWriteStream(output, { flags: 'wx' }))
          : pipeline(stream, process.stdout, { end: false }));
      }),
    );
}

function registerStatus(issues: Command): void {
  define(
    issues,
    'resolve <id...>',
    'Resolve issues; a later event reopens them',
    'issues resolve DEFAULT-1',
    'issues resolve DEFAULT-1 --release shop@1.4.0',
  )
    .option('--release <version>', 'only events of this release or a newer one reopen it')
    .addOption(
      new Option('--next-release', 'only events of a release after the current one reopen it').conflicts('release'),
    )
    .action((refs: string[], options: { release?: string; nextRelease?: boolean }) =>
      setStatus(refs, { to: 'resolved', ...options }, 'Resolved'),
    );

  define(
    issues,
    'ignore <id...>',
    'Ignore issues; their events are still counted',
    'issues ignore DEFAULT-1',
    'issues ignore DEFAULT-1 --until 24h',
  )
    .option(
      '--until <time>',
      'until a time, or for a duration such as 24h',
      parsed('--until', (text) => parseTime(text, 'ahead')),
    )
    .option('--count <events>', 'until this many more events', wholeNumber('--count', 1))
    .action((refs: string[], options: { until?: Date; count?: number }) =>
      setStatus(refs, { to: 'ignored', ...options }, 'Ignored'),
    );

  define(issues, 'reopen <id...>', 'Mark issues as unresolved', 'issues reopen DEFAULT-1').action((refs: string[]) =>
    setStatus(refs, { to: 'unresolved' }, 'Reopened'),
  );
}

function registerRemoval(issues: Command): void {
  define(
    issues,
    'merge <id> <others...>',
    'Merge the other issues into the first',
    'issues merge DEFAULT-1 DEFAULT-2',
  ).action((ref: string, refs: string[]) =>
    run(async ({ db }) => {
      const others = await getIssues(db, refs);
      const merged = await mergeIssues(db, await getIssue(db, ref), others, ACTOR);
      print(`Merged ${names(others)} into ${merged.short_id}, which now has ${merged.times_seen} events.`);
    }),
  );

  define(
    issues,
    'delete <id...>',
    'Delete issues with their events',
    'issues delete DEFAULT-1',
    'issues delete DEFAULT-1 --discard',
  )
    .option('--discard', 'drop their future events too')
    .option('-y, --yes', 'do not ask')
    .action((refs: string[], options: { discard?: boolean; yes?: boolean }) =>
      run(async ({ db }) => {
        const found = await getIssues(db, refs);
        if (!options.yes) await confirm(`Delete ${names(found)} and all their events?`);
        await deleteIssues(db, found, options);
        print(`Deleted ${names(found)}.`);
      }),
    );

  define(issues, 'discarded', 'List deleted issues whose events are being dropped', 'issues discarded')
    .addOption(jsonOption())
    .action((options: JsonOption) =>
      run(async ({ db }) =>
        printList(await listDiscarded(db), options, 'Nothing is being discarded.', {
          ISSUE: (issue) => issue.short_id,
          SINCE: (issue) => issue.discarded_at,
          TITLE: (issue) => issue.title,
        }),
      ),
    );

  define(issues, 'undiscard <id>', "Accept a discarded issue's events again", 'issues undiscard DEFAULT-1').action(
    (ref: string) =>
      run(async ({ db }) => {
        await stopDiscarding(db, ref);
        print(`Events like those of ${ref} are stored again.`);
      }),
  );
}

export function register(program: Command): void {
  const issues = define(program, 'issues', 'Read and triage issues', 'issues list');
  registerReading(program, issues);
  registerStatus(issues);
  registerRemoval(issues);
}
