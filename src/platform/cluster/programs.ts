import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { UserError } from '../base/errors.ts';
import { OLDEST_MAJOR, pathDirectories, postgresInstallLine } from './packages.ts';

/** Where Debian, Red Hat, Alpine, Homebrew and Postgres.app keep a folder for each major version, off the PATH. */
const VERSIONED_FOLDERS: [parent: string, name: RegExp, bin: string][] = [
  ['/usr/lib/postgresql', /^\d+$/, 'bin'],
  ['/usr', /^pgsql-\d+$/, 'bin'],
  ['/usr/libexec', /^postgresql\d+$/, '.'],
  ['/opt/homebrew/opt', /^postgresql/, 'bin'],
  ['/usr/local/opt', /^postgresql/, 'bin'],
  ['/home/linuxbrew/.linuxbrew/opt', /^postgresql/, 'bin'],
  ['/Applications/Postgres.app/Contents/Versions', /^\d+$/, 'bin'],
];

/** These work on a cluster's files, which only their own major version can read. Clients also talk to older servers. */
const SERVER_PROGRAMS = new Set(['postgres', 'initdb', 'pg_ctl']);

function searchedDirectories(): string[] {
  const versioned = VERSIONED_FOLDERS.filter(([parent]) => existsSync(parent)).flatMap(([parent, name, bin]) =>
    readdirSync(parent)
      .filter((entry) => name.test(entry))
      .map((entry) => join(parent, entry, bin)),
  );
  const conda = process.env.CONDA_PREFIX ? [join(process.env.CONDA_PREFIX, 'bin')] : [];
  return [...pathDirectories(), ...conda, ...versioned];
}

function majorOf(program: string): number {
  const { stdout } = spawnSync(program, ['--version'], { encoding: 'utf8' });
  return Number(/\(PostgreSQL\) (\d+)/.exec(stdout ?? '')?.[1]);
}

/** Newest first. */
function installedCopies(name: string): { path: string; major: number }[] {
  const paths = searchedDirectories()
    .map((directory) => join(directory, name))
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path))
    // Debian's links lead to a wrapper, which picks a version by the system's clusters.
    .filter((path) => basename(path) === name);
  return [...new Set(paths)]
    .map((path) => ({ path, major: majorOf(path) }))
    .filter(({ major }) => major > 0)
    .sort((a, b) => b.major - a.major);
}

/** The newest installed copy of a program, or the one that fits a server of version `major`. */
export function findPostgresProgram(name: string, major?: number): string {
  const copies = installedCopies(name);
  const newEnough = copies.filter((copy) => copy.major >= (major ?? OLDEST_MAJOR));
  const nearestNewer = SERVER_PROGRAMS.has(name) ? undefined : newEnough.at(-1);
  const found = major ? (copies.find((copy) => copy.major === major) ?? nearestNewer) : newEnough[0];
  if (found) return found.path;

  const others = [...new Set(copies.map((copy) => copy.major))].join(' and ');
  const wanted = `Postgres ${major ?? `${OLDEST_MAJOR} or later`}`;
  const seen = others ? `only version ${others} is installed` : 'it is not installed';
  const line = postgresInstallLine(major ?? (others ? OLDEST_MAJOR : undefined));
  throw new UserError(`Errata needs "${name}" of ${wanted}, but ${seen}. Install it with: ${line}`);
}
