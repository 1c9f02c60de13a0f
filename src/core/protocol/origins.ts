import { HttpError } from '../../platform/base/http-error.ts';

const RULE = /^(?:([^:/]+):\/\/)?(\[[^\]]*\]|[^:/]*)(?::(\d+|\*))?(\/.*)?$/;
const DEFAULT_PORTS: Record<string, string> = { 'http:': '80', 'https:': '443' };

/** Whether an `Origin` or `Referer` matches a rule: `*`, `a.com`, `*.a.com` or `https://a.com:8443/path`. */
export function originAllowed(origin: string, allowed: readonly string[]): boolean {
  if (allowed.includes('*')) return true;
  const text = origin.toLowerCase();
  const url = URL.parse(text);
  return allowed.some((entry) => {
    const rule = entry.trim().toLowerCase();
    return rule === text || (url !== null && matches(url, rule));
  });
}

/** Throws a 403 unless the origin is allowed. A request without one is not from a browser. */
export function checkOrigin(origin: string | undefined, allowed: readonly string[]): void {
  if (!origin || originAllowed(origin, allowed)) return;
  const site = (URL.parse(origin)?.origin ?? origin).slice(0, 200);
  throw new HttpError(403, 'origin', `Invalid origin: ${site} is not among the project's allowed-origins`);
}

function matches(url: URL, rule: string): boolean {
  const [, scheme, host, port, path] = RULE.exec(rule) ?? [];
  if (host === undefined) return false;
  if (scheme && scheme !== '*' && `${scheme}:` !== url.protocol) return false;
  if (port && port !== '*' && port !== (url.port || DEFAULT_PORTS[url.protocol])) return false;
  if (path && !(url.pathname || '/').startsWith(path.replace(/\*$/, ''))) return false;
  if (host === '*' || host === '') return host === '*' || scheme !== undefined;
  // Browsers send international names in Punycode.
  const domain = URL.parse(`http://${host.replace(/^\*\./, '')}`)?.hostname;
  return url.hostname === domain || (host.startsWith('*.') && url.hostname.endsWith(`.${domain}`));
}
