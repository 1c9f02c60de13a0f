// libpq's TLS settings. pg's own `uselibpqcompat` lacks `allow`, `sslrootcert=system`, the default files and the variables.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { type ConnectionOptions, checkServerIdentity, type PeerCertificate, rootCertificates } from 'node:tls';
import pg from 'pg';
import { messageOf, UserError } from '../../base/errors.ts';

/** `no-verify` is pg's own: TLS, and no check even where there is a root certificate. */
const MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full', 'no-verify'] as const;
type Mode = (typeof MODES)[number];

const MODE_OF_SSL: Record<string, Mode> = { true: 'require', 1: 'require', false: 'disable', 0: 'disable' };
const DEFAULT_FILES = {
  sslrootcert: 'root.crt',
  sslcrl: 'root.crl',
  sslcert: 'postgresql.crt',
  sslkey: 'postgresql.key',
};
/** Debian's, Red Hat's, SUSE's, and that of Alpine and macOS. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

export interface Tls {
  /** The URL without its TLS parameters, which pg would read in its own way. */
  url: string;
  mode: Mode;
  /** The certificates that the server's must lead to, as PEM. Without them nothing is checked. */
  roots?: string;
  sslcrl?: string;
  sslcert?: string;
  sslkey?: string;
}

/** What OpenSSL trusts by default, and what Node was told to trust besides. */
function systemRoots({ SSL_CERT_FILE, SSL_CERT_DIR = '', NODE_EXTRA_CA_CERTS }: NodeJS.ProcessEnv): string {
  const inFolders = SSL_CERT_DIR.split(delimiter)
    .filter(existsSync)
    .flatMap((folder) => readdirSync(folder).flatMap((name) => (/\.\d+$/.test(name) ? join(folder, name) : [])));
  const read = (file = ''): string[] => (existsSync(file) ? [readFileSync(file, 'utf8')] : []);
  const bundle = SYSTEM_BUNDLES.find(existsSync);
  const added = [SSL_CERT_FILE, NODE_EXTRA_CA_CERTS, ...inFolders].flatMap((file) => read(file));
  return [...added, ...(bundle ? read(bundle) : rootCertificates)].join('\n');
}

function readFile(parameter: string, file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    throw new UserError(`Cannot read the database's ${parameter}: ${messageOf(error)}`);
  }
}

export function splitUrl(url: string): [address: string, parameters: URLSearchParams] {
  const [address = '', query] = url.split(/\?(.*)/s);
  return [address, new URLSearchParams(query)];
}

/** Each setting comes from the URL, or else from its variable, or else from ~/.postgresql. */
export function readTls(fullUrl: string, env = process.env): Tls {
  const [address, given] = splitUrl(fullUrl);
  const rest = new URLSearchParams(given);
  for (const name of ['ssl', 'sslmode', 'uselibpqcompat', ...Object.keys(DEFAULT_FILES)]) rest.delete(name);
  const url = rest.size > 0 ? `${address}?${rest}` : address;
  if (new pg.Client({ connectionString: url, ssl: true }).host.startsWith('/')) return { url, mode: 'disable' };

  const [sslrootcert, sslcrl, sslcert, sslkey] = Object.entries(DEFAULT_FILES).map(([name, file]) => {
    const usual = join(homedir(), '.postgresql', file);
    return given.get(name) || env[`PG${name.toUpperCase()}`] || (existsSync(usual) ? usual : undefined);
  });
  const ssl = given.get('ssl') ?? '';
  // A URL that names a certificate never falls back to plain text unasked.
  const usual =
    sslrootcert === 'system' ? 'verify-full' : given.has('sslrootcert') || given.has('sslcert') ? 'require' : 'prefer';
  const named = given.get('sslmode') || MODE_OF_SSL[ssl] || ssl || env.PGSSLMODE || usual;
  const mode = MODES.find((each) => each === named.trim());
  if (!mode) throw new UserError(`The database's sslmode is "${named}". Choose one of ${MODES.join(', ')}`);
  if (sslrootcert === 'system' && mode !== 'verify-full') {
    throw new UserError(`sslmode=${mode} is too weak for sslrootcert=system. Use sslmode=verify-full`);
  }
  if (mode === 'disable') return { url, mode };
  const tls = { url, mode, sslcert, sslkey: sslcert && sslkey };
  if (mode === 'no-verify' || (!sslrootcert && !mode.startsWith('verify'))) return tls;
  if (sslrootcert && sslrootcert !== 'system') return { ...tls, sslcrl, roots: readFile('sslrootcert', sslrootcert) };
  // Anyone can get a certificate from a public authority, so only the name on it proves anything.
  return { ...tls, mode: 'verify-full', roots: systemRoots(env) };
}

/** Unlike Node, libpq takes an address as the common name or a DNS name, where the certificate lists no address. */
function checkName(host: string, certificate: PeerCertificate): Error | undefined {
  const names = certificate.subjectaltname?.split(', ') ?? [];
  const isCommonName = certificate.subject?.CN === host && !names.some((name) => name.startsWith('IP Address:'));
  if (isIP(host) && (isCommonName || names.includes(`DNS:${host}`))) return undefined;
  return checkServerIdentity(host, certificate);
}

/** pg connects in one way only, so `allow` and `prefer` are plain here until `checkConnection` has settled them. */
export function sslOptions({ mode, roots, sslcrl, sslcert, sslkey }: Tls): ConnectionOptions | false {
  if (mode === 'disable' || mode === 'allow' || mode === 'prefer') return false;
  return {
    ca: roots,
    crl: sslcrl && readFile('sslcrl', sslcrl),
    cert: sslcert && readFile('sslcert', sslcert),
    key: sslkey && readFile('sslkey', sslkey),
    rejectUnauthorized: roots !== undefined,
    checkServerIdentity: mode === 'verify-full' ? checkName : () => undefined,
  };
}

/** The URLs to try in turn: two for `allow` and `prefer`, and otherwise one. */
export function tlsAttempts(url: string): string[] {
  const { mode } = readTls(url);
  if (mode !== 'allow' && mode !== 'prefer') return [url];
  const [address, parameters] = splitUrl(url);
  return (mode === 'allow' ? ['disable', 'require'] : ['require', 'disable']).map((settled) => {
    parameters.set('sslmode', settled);
    return `${address}?${parameters}`;
  });
}
