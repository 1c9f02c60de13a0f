import { isWord } from './prose.ts';
import { finderOf, type Span, scan } from './spans.ts';

/** How a vendor's token starts, and the pattern of its rest. */
const VENDORS: [prefixes: string, rest: string][] = [
  ['sk_live_ sk_test_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_', String.raw`[\w-]{16,}`],
  ['glpat- glrt- gldt- glptt- xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-', String.raw`[\w-]{16,}`],
  ['sk-proj- sk-ant- sk-svcacct- GOCSPX- dckr_pat_ pypi-AgE ya29. hvs.', String.raw`[\w-]{16,}`],
  ['sntrys_ sntryu_', String.raw`[\w+/=-]{16,}`],
  ['sk- npm_ hf_ shpat_ shpss_ dop_v1_ dapi', String.raw`[A-Za-z\d]{32,}`],
  ['AKIA ASIA', String.raw`[A-Z\d]{16}\b`],
  ['AIza', String.raw`[\w-]{30,}`],
  ['SG.', String.raw`[\w-]{16,32}\.[\w-]{16,}`],
  ['key-', String.raw`[a-f\d]{32}\b`],
  ['eyJ', String.raw`[\w-]{8,}(?:\.[\w-]{8,}(?:\.[\w-]*){1,3}|\.[\w-]*(?=…))`],
  // Hashes of passwords.
  ['$2a$ $2b$ $2y$', String.raw`\d\d\$[\w./]{20,}`],
  ['$argon2 pbkdf2_sha256$', String.raw`[\w$=,+/]{30,}`],
];
const shapes = VENDORS.map(([prefixes, rest]) => {
  const starts = prefixes.replace(/[$.]/g, '\\$&').replaceAll(' ', '|');
  return `(?:${starts})${rest}`;
});
const TELEGRAM = String.raw`\d{6,12}:AA[\w-]{30,}`;

export const TOKEN_HINTS = [
  ...VENDORS.flatMap(([prefixes]) => prefixes.toLowerCase().replace(/\d/g, '0').split(' ')),
  '0:aa',
];

export const findVendorTokens = finderOf(
  new RegExp(String.raw`(?:(?<![\w-])|(?<=\\[nrt]))(?:${[...shapes, TELEGRAM].join('|')})`, 'g'),
);

/** The end is optional, because the text may have been cut. */
const PEM = /(-----BEGIN [A-Z\d ]{0,30}KEY(?: BLOCK)?-----).*?(?=-----END [A-Z\d ]{0,40}-----|$)/gs;
export const findPemKeys = finderOf(PEM);

const SCHEME_TOKEN = /\b(bearer|basic|negotiate|ntlm) ([\w.~+/=:-]{6,})/gi;
export const SCHEME_HINTS = ['bearer ', 'basic ', 'negotiate ', 'ntlm '];

function isCredential(scheme: string, token: string): boolean {
  if (/^basic$/i.test(scheme)) return /^[ -9;-~]*:[^\p{Cc}\ufffd]*$/u.test(Buffer.from(token, 'base64').toString());
  return /^bearer$/i.test(scheme)
    ? !isWord(token) && !/^(?:realm|error|scope)=/.test(token)
    : /^(?:YI|TlRM)/.test(token);
}

export function findSchemeTokens(text: string, spans: Span[]): void {
  scan(SCHEME_TOKEN, text, ([, scheme = '', token = ''], end) => {
    if (isCredential(scheme, token)) spans.push([end - token.length, end]);
  });
}
