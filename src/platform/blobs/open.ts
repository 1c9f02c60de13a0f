import { isIP } from 'node:net';
import { resolve } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { fileURLToPath } from 'node:url';
import { UserError } from '../base/errors.ts';
import { DirectoryStore } from './directory.ts';
import { type S3Location, S3Store } from './s3.ts';
import type { BlobStore } from './store.ts';

const S3_FORM = 's3://[key:secret@]bucket/prefix?endpoint=https://host&region=name&style=path|virtual';
const S3_OPTIONS = ['endpoint', 'region', 'style'];
/** `new URL` would reject a secret with an unescaped slash, and people paste those. */
const S3_URL = /^s3:\/\/(?:([^:@/]+):(.+)@)?([\w.-]+)(?:\/([^?]*))?(?:\?(.*))?$/i;

/** Never quotes the URL, which may hold a secret. */
const invalid = (problem: string): UserError =>
  new UserError(`The storage URL ${problem}. Give a directory, or ${S3_FORM}`);

function credentialsFrom(env: NodeJS.ProcessEnv): S3Location['credentials'] {
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  if (!accessKeyId && !secretAccessKey) return undefined;
  if (!accessKeyId || !secretAccessKey) throw new UserError('Set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY');
  return { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN || undefined };
}

type Address = Pick<S3Location, 'endpoint' | 'isPathStyle' | 'origin'>;

function addressOf(bucket: string, region: string, endpoint: string | undefined, style: string | null): Address {
  const amazon = `https://s3.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
  const service = endpoint ? (endpoint.includes('://') ? endpoint : `https://${endpoint}`) : amazon;
  if (!/^https?:/i.test(service) || !URL.canParse(service)) throw invalid('has an endpoint that is no http(s) URL');
  const { protocol, host, hostname, origin } = new URL(service);
  const given = endpoint ? service : undefined;

  // A wildcard certificate does not cover a bucket name with dots.
  const chosen = style ?? (endpoint || bucket.includes('.') ? 'path' : 'virtual');
  if (chosen === 'path') return { endpoint: given, isPathStyle: true, origin };
  if (chosen !== 'virtual') throw invalid('has a style that is neither path nor virtual');
  if (isIP(hostname) || hostname.startsWith('[')) throw invalid('needs an endpoint with a host name for style=virtual');
  return { endpoint: given, isPathStyle: false, origin: `${protocol}//${bucket.toLowerCase()}.${host}` };
}

function parseS3Url(url: string, env: NodeJS.ProcessEnv): S3Location {
  const [, key, secret, bucket, path = '', query] = S3_URL.exec(url) ?? [];
  if (!bucket) throw invalid('names no valid bucket');
  const options = new URLSearchParams(query);
  const unknown = [...options.keys()].find((name) => !S3_OPTIONS.includes(name));
  if (unknown !== undefined) throw invalid(`has the unknown option ${JSON.stringify(unknown)}`);

  const region = options.get('region') || env.AWS_REGION || env.AWS_DEFAULT_REGION || 'us-east-1';
  if (!/^[\w-]+$/.test(region)) throw invalid(`has the invalid region ${JSON.stringify(region)}`);
  const endpoint = options.get('endpoint') || env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL;
  const prefix = percentDecode(path);
  if (/(^|\/)\.\.?(\/|$)/.test(prefix)) throw invalid('has "." or ".." in its prefix');
  return {
    bucket,
    ...addressOf(bucket, region, endpoint, options.get('style')),
    prefix: prefix && !prefix.endsWith('/') ? `${prefix}/` : prefix,
    region,
    credentials:
      key && secret
        ? { accessKeyId: percentDecode(key), secretAccessKey: percentDecode(secret) }
        : credentialsFrom(env),
  };
}

function directoryOf(fileUrl: string): string {
  try {
    return fileURLToPath(fileUrl);
  } catch {
    throw invalid('is not of the form file:///absolute/path');
  }
}

export function openBlobStore(url: string | undefined, dataDir: string, env = process.env): BlobStore {
  if (!url) return new DirectoryStore(resolve(dataDir, 'blobs'));
  const scheme = /^([a-z][a-z0-9+.-]+):/i.exec(url)?.[1]?.toLowerCase();
  if (scheme === 's3') return new S3Store(parseS3Url(url, env));
  if (scheme && scheme !== 'file') throw invalid(`has the unknown scheme "${scheme}"`);
  return new DirectoryStore(resolve(scheme ? directoryOf(url) : url));
}
