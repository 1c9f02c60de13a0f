import type { CspReport } from '../event/types.ts';

const KEYWORDS = new Map([
  ['inline', "'unsafe-inline'"],
  ['eval', "'unsafe-eval'"],
  ['wasm-eval', "'wasm-unsafe-eval'"],
]);

/** What a policy would have to allow: a host, a scheme or a keyword. */
export function blockedSource({ blocked_uri: uri, effective_directive, violated_directive }: CspReport): string {
  if (!uri || uri === 'self') {
    // Old browsers name no source for inline code and eval.
    if (!effective_directive.startsWith('script-src')) return "'self'";
    return violated_directive?.includes("'unsafe-inline'") ? "'unsafe-eval'" : "'unsafe-inline'";
  }
  const keyword = KEYWORDS.get(uri);
  if (keyword) return keyword;
  if (!URL.canParse(uri)) return /^(?:data|blob|about|filesystem)$/.test(uri) ? `${uri}:` : uri;
  const { hostname, protocol } = new URL(uri);
  return hostname || protocol;
}

/** Browsers differ in whether they report `script-src` or its refinement `script-src-elem`. */
export function directiveOf(report: CspReport): string {
  return report.effective_directive.replace(/-(?:elem|attr)$/, '');
}
