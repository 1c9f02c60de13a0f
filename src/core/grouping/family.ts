import type { Frame } from '../event/types.ts';

/** Platforms whose frames follow the same conventions. */
export type Family = 'javascript' | 'python' | 'ruby' | 'php' | 'java' | 'csharp' | 'go' | 'native' | 'other';

const FAMILIES = new Map<string, Family>([
  ['javascript', 'javascript'],
  ['node', 'javascript'],
  ['python', 'python'],
  ['ruby', 'ruby'],
  ['php', 'php'],
  ['java', 'java'],
  ['groovy', 'java'],
  ['csharp', 'csharp'],
  ['go', 'go'],
  ['native', 'native'],
  ['c', 'native'],
  ['cocoa', 'native'],
  ['objc', 'native'],
  ['swift', 'native'],
]);

export function familyOf(platform: string): Family {
  return FAMILIES.get(platform) ?? 'other';
}

export function isSourceMapped(frame: Frame): boolean {
  return frame.data?.sourcemap !== undefined;
}

/** A source map may leave the bundle's URL in `abs_path`. */
export function pathOf(frame: Frame): string {
  return (isSourceMapped(frame) && frame.filename) || (frame.abs_path ?? frame.filename ?? '');
}
