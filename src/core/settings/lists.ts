import ipaddr from 'ipaddr.js';
import { UserError } from '../../platform/base/errors.ts';

/** How the lines of a list setting are read. */
export interface ListSyntax {
  /** Never throws, because it also reads what an earlier version stored. */
  read(lines: string[]): string[];
  /** Throws with the cause if a newly typed entry cannot work. */
  check?(entry: string, lines: string[]): void;
}

const QUOTED = `"[^"]*"|'[^']*'|“[^”]*”|‘[^’]*’|\`[^\`]*\``;
const WHOLLY_QUOTED = new RegExp(`^(?:${QUOTED})$`);
const QUOTED_LIST = new RegExp(String.raw`^(?:(?:${QUOTED})[\s,;]*)+$`);
const COMMAS = String.raw`,;，、\t`;
/** The bullet of a list, or the brackets of an array, though not those of an IPv6 address. */
const FRAME = /^[-•] +|^\[(?![\da-f.]*:[\da-f:.]*\])(.*)\],?$/i;

const unquote = (entry: string): string => (WHOLLY_QUOTED.test(entry) ? entry.slice(1, -1).trim() : entry);

/** Splits at any of `separators` outside quotes. */
function split(line: string, separators: string): string[] {
  const entry = new RegExp(String.raw`(?:${QUOTED})(?=[\s${separators}]|$)|[^\s${separators}][^${separators}]*`, 'g');
  return (line.trim().replace(FRAME, '$1').match(entry) ?? []).map((each) => unquote(each.trim())).filter(Boolean);
}

/** For entries that never hold a comma or a space, so that quotes around a whole line change nothing. */
const words = (lines: string[]): string[] =>
  lines.flatMap((line) => split(line, String.raw`${COMMAS}\s`)).flatMap((each) => split(each, String.raw`${COMMAS}\s`));

/** For entries that may hold spaces. */
const phrases = (lines: string[]): string[] =>
  lines.flatMap((line) => split(line, COMMAS)).flatMap((each) => split(each, COMMAS));

/** With neither commas, quotes nor other lines, nothing tells `tax id` from `phone address`. */
function checkFieldName(entry: string, lines: string[]): void {
  if (!/[\p{L}\p{N}]/u.test(entry)) throw new UserError(`"${entry}" has no letter or digit`);
  if (!/\s/.test(entry) || lines.join('') !== entry) return;
  const several = entry.split(/\s+/).join(', ');
  throw new UserError(`${entry} could be one name or several. Write ${several} for several, or "${entry}" for one`);
}

export const SCRUB_WORDS: ListSyntax = { read: phrases, check: checkFieldName };

export const SAFE_FIELDS: ListSyntax = {
  read: phrases,
  check(entry, lines) {
    checkFieldName(entry, lines);
    if (entry.includes('*')) throw new UserError(`"${entry}" has a wildcard, but safe fields are exact names`);
  },
};

/** A path may hold spaces, and a module's name cannot. */
export const PREFIXES: ListSyntax = {
  read: (lines) =>
    phrases(lines)
      .flatMap((entry) => entry.split(/[/\\]/.test(entry) ? /\s+(?=\/)/ : /\s+/))
      .map((prefix) => prefix.replace(/(?<=[^*])\*+$/, '')),
};

/** A glob may hold commas and quotes. Only a line of nothing but quoted globs is taken apart. */
function globs(line: string): string[] {
  const quoted = QUOTED_LIST.test(line) ? split(line, String.raw`${COMMAS}\s`) : [line];
  // Without its quotes, `"*"` would drop every event.
  return quoted.some((glob) => /^[*?]+$/.test(glob)) ? [line] : quoted;
}

export const MESSAGE_GLOBS: ListSyntax = { read: (lines) => lines.filter(Boolean).flatMap(globs) };

export const RELEASE_GLOBS: ListSyntax = {
  read: (lines) => MESSAGE_GLOBS.read(lines.flatMap((line) => line.split(/,(?:\s+|$)/))),
};

const SITE =
  /^(?:(?:\*|[a-z][a-z\d+.-]*):\/\/)?(?:\*|(?:\*\.)?[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]*|\[[\da-f:.]+\])(?::(?:\d{1,5}|\*))?$|^[a-z][a-z\d+.-]*:\/\/$/iu;
const hosts = (lines: string[]): string[] => words(lines).map((entry) => entry.replace(/(?<=^|:\/\/)\./, '*.'));
const withoutPath = (entry: string): string => entry.replace(/^((?:[^/]*:\/\/)?[^/?#]*[^/?#:])[/?#].*/, '$1');

/** A browser's `Origin` has no path, so the address of a page stands for its site. */
export const ORIGINS: ListSyntax = {
  read: (lines) => hosts(lines).map(withoutPath),
  check(entry) {
    if (SITE.test(entry) && !/^https?$/i.test(entry)) return;
    throw new UserError(`"${entry}" is not a site such as example.com, *.example.com or https://example.com:8443`);
  },
};

/** Besides sites, a report may name `inline`, `data:` or a path. */
export const CSP_SOURCES: ListSyntax = { read: hosts };

export const ADDRESSES: ListSyntax = {
  read: words,
  check(entry) {
    // The library would read `10.0.1` as 10.0.0.1, and `010` as octal.
    const isWhole = entry.includes(':') || ipaddr.IPv4.isValidFourPartDecimal(entry.replace(/\/.*/, ''));
    if (isWhole && (ipaddr.isValid(entry) || ipaddr.isValidCIDR(entry))) return;
    throw new UserError(`"${entry}" is not an IP address or a range such as 10.0.0.0/8`);
  },
};

export const TAG_NAMES: ListSyntax = {
  read: words,
  check(entry) {
    if (/^[\w.:-]{1,200}$/.test(entry)) return;
    throw new UserError(`"${entry}" cannot name a tag: use letters, digits and _ . : -`);
  },
};
