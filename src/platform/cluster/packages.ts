import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const OLDEST_MAJOR = 15;

interface PackageManager {
  program: string;
  install: string[];
  needsRoot: boolean;
  postgres(major?: number): string[];
}

const MANAGERS: PackageManager[] = [
  {
    program: 'apt-get',
    install: ['install', '-y'],
    needsRoot: true,
    postgres: (major) => [major ? `postgresql-${major}` : 'postgresql'],
  },
  {
    program: 'dnf',
    install: ['install', '-y'],
    needsRoot: true,
    postgres: (major) => [`postgresql${major ?? ''}-server`, `postgresql${major ?? ''}-contrib`],
  },
  {
    program: 'apk',
    install: ['add'],
    needsRoot: true,
    postgres: (major) => [`postgresql${major ?? ''}`, `postgresql${major ?? ''}-contrib`],
  },
  { program: 'pacman', install: ['-S', '--needed', '--noconfirm'], needsRoot: true, postgres: () => ['postgresql'] },
  { program: 'brew', install: ['install'], needsRoot: false, postgres: (major) => [`postgresql@${major ?? 17}`] },
];

export const pathDirectories = (): string[] => (process.env.PATH ?? '').split(delimiter).filter(Boolean);

export const isOnPath = (program: string): boolean => pathDirectories().some((dir) => existsSync(join(dir, program)));

export const packageManager = (): PackageManager | undefined => MANAGERS.find(({ program }) => isOnPath(program));

/** The one line that installs Postgres on this system. */
export function postgresInstallLine(major?: number): string {
  const manager = packageManager();
  if (!manager) return `conda install -c conda-forge postgresql${major ? `=${major}` : ''}`;
  const sudo = manager.needsRoot && process.getuid?.() !== 0 ? ['sudo'] : [];
  return [...sudo, manager.program, ...manager.install, ...manager.postgres(major)].join(' ');
}
