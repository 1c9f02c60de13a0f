import ipaddr from 'ipaddr.js';
import { originAllowed } from '../protocol/origins.ts';
import { agentOf } from './fields/contexts.ts';
import { headerOf } from './fields/request.ts';
import { compileGlobs } from './glob.ts';
import type { SentryEvent } from './types.ts';

export interface FilterOptions {
  /** Sender addresses and CIDR ranges. */
  ips: string[];
  releases: string[];
  messages: string[];
  localhost: boolean;
  browserExtensions: boolean;
  legacyBrowsers: boolean;
  webCrawlers: boolean;
  /** Written like allowed origins. */
  cspSources: string[];
}

type Test = (event: SentryEvent, clientIp: string | undefined) => boolean;

const LOCAL_HOST = /^(?:(?:[\w.-]+\.)?localhost|127\.0\.0\.1|\[::1\])(?::\d+)?$/i;
const EXTENSION_SOURCE =
  /^(?:chrome:\/\/|(?:chrome|moz|safari|safari-web|ms-browser)-extension:|webkit-masked-url:)|\/\/(?:graph\.facebook\.com|connect\.facebook\.net)\//i;
const EXTENSION_TEXT =
  /top\.GLOBALS|conduitPage|Extension context invalidated|originalCreateNotification|canvas\.contentDocument|MyApp_RemoveAllHighlights|atomicFindClose|bmi_SafeAddOnload|EBCallBackMessageReceived|_gCrWeb|fb_xd_fragment|ComboSearch is not|webkit-masked-url/;
const CRAWLER =
  /bots?\b|spider|crawler|slurp|sogou|facebook(?:externalhit|catalog)|meta-external|pingdom|ia_archiver|bingpreview|-google\b|\bgoogle(?:-|other)/i;
const NOT_A_CRAWLER = /Slackbot 1\.|SentryUptimeBot|ChatGPT-User|\bCubot/i;
/** The first major version that is not legacy, by ua-parser-js's names. */
const FIRST_MODERN = new Map([
  ['IE', 10],
  ['IEMobile', 10],
  ['Safari', 6],
  ['Mobile Safari', 6],
  ['Opera', 15],
  ['Opera Mini', 8],
  ['Android Browser', 4],
]);

/** The result gives the name of the first filter that drops an event. */
export function createFilter(
  options: FilterOptions,
): (event: SentryEvent, clientIp: string | undefined) => string | undefined {
  const all: [string, Test | false][] = [
    ['ip-address', options.ips.length > 0 && fromAddresses(options.ips)],
    ['release-version', options.releases.length > 0 && matching(options.releases, (event) => [event.release])],
    ['error-message', options.messages.length > 0 && matching(options.messages, messagesOf)],
    ['localhost', options.localhost && isLocal],
    ['browser-extensions', options.browserExtensions && isFromExtension],
    ['legacy-browsers', options.legacyBrowsers && isLegacyBrowser],
    ['web-crawlers', options.webCrawlers && isCrawler],
    ['invalid-csp', options.cspSources.length > 0 && fromCspSources(options.cspSources)],
  ];
  const active = all.flatMap(([name, test]) => (test ? [{ name, test }] : []));
  return (event, clientIp) => {
    for (const { name, test } of active) if (test(event, clientIp)) return name;
    return undefined;
  };
}

function fromAddresses(entries: string[]): Test {
  const ranges = entries.flatMap((entry): ReturnType<typeof ipaddr.parseCIDR>[] => {
    if (ipaddr.isValidCIDR(entry)) return [ipaddr.parseCIDR(entry)];
    if (!ipaddr.isValid(entry)) return [];
    const address = ipaddr.process(entry);
    return [[address, address.kind() === 'ipv4' ? 32 : 128]];
  });
  return (_, clientIp) => {
    if (!clientIp || !ipaddr.isValid(clientIp)) return false;
    const address = ipaddr.process(clientIp);
    return ranges.some((range) => range[0].kind() === address.kind() && address.match(range));
  };
}

function matching(globs: string[], textsOf: (event: SentryEvent) => (string | undefined)[]): Test {
  const matches = compileGlobs(globs);
  return (event) => textsOf(event).some((text) => text && matches(text));
}

function messagesOf({ logentry, exception }: SentryEvent): (string | undefined)[] {
  const thrown = (exception?.values ?? []).flatMap(({ type, value }) => [
    type,
    value,
    type && value && `${type}: ${value}`,
  ]);
  return [logentry?.formatted, logentry?.message, ...thrown];
}

function isLocal({ user, request }: SentryEvent): boolean {
  if (user?.ip_address === '127.0.0.1' || user?.ip_address === '::1') return true;
  const url = URL.parse(request?.url ?? '');
  return (
    url?.protocol === 'file:' || LOCAL_HOST.test(url?.host ?? '') || LOCAL_HOST.test(headerOf(request, 'host') ?? '')
  );
}

function isFromExtension({ exception }: SentryEvent): boolean {
  const first = exception?.values[0];
  const innermost = first?.stacktrace?.frames.at(-1);
  return EXTENSION_TEXT.test(first?.value ?? '') || EXTENSION_SOURCE.test(innermost?.abs_path ?? '');
}

function isLegacyBrowser(event: SentryEvent): boolean {
  const browser = agentOf(event)?.browser;
  return Number.parseInt(browser?.version ?? '', 10) < (FIRST_MODERN.get(browser?.name ?? '') ?? 0);
}

function isCrawler({ request }: SentryEvent): boolean {
  const userAgent = headerOf(request, 'user-agent') ?? '';
  return CRAWLER.test(userAgent) && !NOT_A_CRAWLER.test(userAgent);
}

const fromCspSources =
  (sources: string[]): Test =>
  ({ csp }) =>
    [csp?.blocked_uri, csp?.source_file, csp?.document_uri].some((uri) => uri && originAllowed(uri, sources));
