import type { Activity } from './queries/activity.ts';

/** What happened, in words, without the entry's own `text` and `url`. */
export function describeActivity({ type, data }: Activity): string {
  const inRelease = data.release ? ` in ${data.release}` : '';
  switch (type) {
    case 'resolved':
      return data.resolution === 'next_release' ? 'resolved in the next release' : `resolved${inRelease}`;
    case 'auto_resolved':
      return 'resolved after going quiet';
    case 'ignored':
      return `ignored${data.until ? ` until ${data.until}` : ''}${data.count ? ` for ${data.count} more events` : ''}`;
    case 'unignored':
      return 'no longer ignored';
    case 'regressed':
      return `regressed${inRelease}`;
    case 'merged':
      return `merged with ${data.short_ids?.join(', ')}`;
    case 'comment':
      return 'commented';
    default:
      return type;
  }
}
