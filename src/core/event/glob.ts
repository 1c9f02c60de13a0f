import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

/** Whether a whole text matches any glob. Caseless; `*` and `?` span any character; time is linear in the text. */
export function compileGlobs(globs: readonly string[]): (text: string) => boolean {
  if (globs.length === 0) return () => false;
  // Loaded on first use, because most servers never have a glob.
  const { RE2JS }: typeof import('re2js') = require('re2js');
  const translate = (part: string): string => (part[0] === '*' ? '.*' : part === '?' ? '.' : RE2JS.quote(part));
  const source = globs.map((glob) => glob.replace(/\*+|\?|[^*?]+/g, translate)).join('|');
  const pattern = RE2JS.compile(source, RE2JS.CASE_INSENSITIVE | RE2JS.DOTALL);
  return (text) => pattern.matches(text);
}
