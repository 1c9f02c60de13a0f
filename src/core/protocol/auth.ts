import { storable } from './json.ts';

export interface Credentials {
  /** Lower case, without dashes. */
  key: string;
  secret?: string;
  /** The SDK, as `name/version`. */
  client?: string;
  /** Known only where the credentials came as a DSN. */
  projectId?: number;
}

type Header = string | string[] | undefined;

const FIELD = /\bsentry_(key|secret|client)\s*=\s*"?([^\s,"]*)/gi;

/** The first form that holds a key wins: `X-Sentry-Auth`, `Authorization: Sentry`, the query, then Basic. */
export function readCredentials(headers: { [name: string]: Header }, query: URLSearchParams): Credentials | undefined {
  return (
    fromHeader(headers['x-sentry-auth']) ??
    fromHeader(headers.authorization) ??
    credentials(query.get('sentry_key'), query.get('sentry_secret'), query.get('sentry_client')) ??
    // Basic comes last, because it may be the login of a proxy in front of the server.
    fromBasic(headers.authorization)
  );
}

export function parseDsn(dsn: string): Credentials | undefined {
  const url = URL.parse(dsn);
  const id = url && /\/(\d{1,15})\/?$/.exec(url.pathname)?.[1];
  const found = url && credentials(url.username, url.password);
  return id && found ? { ...found, projectId: Number(id) } : undefined;
}

function fromHeader(header: Header): Credentials | undefined {
  if (!header) return undefined;
  const text = String(header);
  const fields: Record<string, string | undefined> = { key: undefined, secret: undefined, client: undefined };
  for (let match = FIELD.exec(text); match; match = FIELD.exec(text)) {
    fields[String(match[1]).toLowerCase()] ||= match[2];
  }
  return credentials(fields.key, fields.secret, fields.client);
}

function fromBasic(header: Header): Credentials | undefined {
  const encoded = /^basic +(\S+)/i.exec(String(header))?.[1];
  if (!encoded) return undefined;
  const [key, secret] = Buffer.from(encoded, 'base64').toString().split(':');
  return credentials(key, secret);
}

const canonical = (hex: string): string => storable(hex).trim().toLowerCase().replaceAll('-', '');

function credentials(key?: string | null, secret?: string | null, client?: string | null): Credentials | undefined {
  const found: Credentials = { key: canonical(key ?? '') };
  // Old clients send their language's word for null when the DSN has no secret.
  if (secret && !/^(?:null|none|nil|undefined)$/i.test(secret)) found.secret = canonical(secret);
  if (client) found.client = storable(client);
  return found.key ? found : undefined;
}
