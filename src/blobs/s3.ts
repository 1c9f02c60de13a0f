import { createHash } from 'node:crypto';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, UserError } from '../base/errors.ts';
import { MINUTE, SECOND } from '../base/time.ts';
import { type BlobInfo, type BlobStore, checkKey } from './store.ts';

export interface S3Location {
  bucket: string;
  /** The bucket's own URL, ending in a slash. */
  bucketUrl: string;
  /** Empty, or ending in a slash. */
  prefix: string;
  region: string;
  credentials: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
}

interface Reply {
  Error?: { Code?: string; Message?: string };
  ListBucketResult?: {
    IsTruncated?: string;
    EncodingType?: string;
    Contents?: { Key: string; Size: string; LastModified: string }[];
  };
}

const ATTEMPTS = 3;
const SILENCE_LIMIT = 10 * SECOND;
/** A stream also falls silent while its reader is busy. */
const STREAM_SILENCE_LIMIT = 5 * MINUTE;

/** An answer that asking again would not change. */
class FinalAnswer extends Error {}

async function parseXml(xml: string): Promise<Reply> {
  const { XMLParser } = await import('fast-xml-parser');
  // Keys stay as they are, even "007" or " a". `htmlEntities` turns on numeric references.
  const options = { parseTagValue: false, trimValues: false, htmlEntities: true, stopNodes: ['*.ETag'] };
  return new XMLParser({ ...options, isArray: (name) => name === 'Contents' }).parse(xml);
}

export class S3Store implements BlobStore {
  readonly description: string;

  constructor(private readonly location: S3Location) {
    this.description = `s3://${location.bucket}/${location.prefix} at ${new URL(location.bucketUrl).origin}`;
  }

  async put(key: string, data: Buffer): Promise<void> {
    await this.call('PUT', this.pathOf(key), text, data);
  }

  async get(key: string): Promise<Buffer | undefined> {
    return this.call('GET', this.pathOf(key), buffer);
  }

  async stream(key: string): Promise<Readable | undefined> {
    return this.call('GET', this.pathOf(key), async (response) => response.setTimeout(STREAM_SILENCE_LIMIT));
  }

  async delete(key: string): Promise<void> {
    await this.call('DELETE', this.pathOf(key), text);
  }

  /** Pages by marker, the form of listing that every S3-compatible service has. */
  async *list(prefix: string): AsyncIterable<BlobInfo> {
    const query = `?encoding-type=url&prefix=${encodeURIComponent(this.location.prefix + prefix)}`;
    for (let marker = ''; ; ) {
      const xml = await this.call('GET', marker ? `${query}&marker=${encodeURIComponent(marker)}` : query, text);
      const page = (await parseXml(xml ?? '')).ListBucketResult;
      if (!page) throw new UserError(`${this.description} did not answer with a listing. Check the endpoint.`);
      const previous = marker;
      for (const { Key, Size, LastModified } of page.Contents ?? []) {
        marker = page.EncodingType === 'url' ? decodeURIComponent(Key.replaceAll('+', ' ')) : Key;
        // Consoles make an empty object for each "folder".
        if (marker.endsWith('/')) continue;
        yield { key: marker.slice(this.location.prefix.length), bytes: Number(Size), modified: new Date(LastModified) };
      }
      if (page.IsTruncated !== 'true') return;
      if (marker === previous) throw new UserError(`${this.description} cut a listing short and gave no way on.`);
    }
  }

  private pathOf(key: string): string {
    return (this.location.prefix + checkKey(key)).split('/').map(encodeURIComponent).join('/');
  }

  /** Undefined when the object does not exist. */
  private async call<T>(
    method: string,
    target: string,
    read: (response: IncomingMessage) => Promise<T>,
    body?: Buffer,
  ): Promise<T | undefined> {
    for (let attempt = 1; ; attempt++) {
      try {
        const response = await this.send(method, this.location.bucketUrl + target, body);
        const status = response.statusCode ?? 0;
        if (status < 300) return await read(response);
        const reply: Reply = await parseXml(await text(response)).catch(() => ({}));
        const { Code = 'without an S3 code', Message = response.statusMessage } = reply.Error ?? {};
        if (Code === 'NoSuchKey' && method !== 'PUT') return undefined;
        const isPassing = status >= 500 || status === 429 || Code === 'RequestTimeout';
        throw new (isPassing ? Error : FinalAnswer)(`${status} ${Code}: ${Message}`);
      } catch (error) {
        if (error instanceof FinalAnswer || attempt === ATTEMPTS) {
          throw new UserError(`${method} failed on ${this.description}: ${messageOf(error)}`, { cause: error });
        }
        await sleep(attempt * (100 + 100 * Math.random()));
      }
    }
  }

  /** Not with fetch, which would unpack an object that was stored with a Content-Encoding. */
  private async send(method: string, url: string, body?: Buffer): Promise<IncomingMessage> {
    const { AwsV4Signer } = await import('aws4fetch');
    const { credentials, region } = this.location;
    const digest = createHash('sha256').update(body ?? '');
    const headers = { 'x-amz-content-sha256': digest.digest('hex'), 'accept-encoding': 'identity' };
    const signed = await new AwsV4Signer({ ...credentials, region, service: 's3', method, url, headers }).sign();
    const request = signed.url.protocol === 'https:' ? httpsRequest : httpRequest;
    return new Promise((resolve, reject) => {
      const options = { method, headers: Object.fromEntries(signed.headers), timeout: SILENCE_LIMIT };
      const outgoing = request(signed.url, options, resolve);
      outgoing.on('timeout', () => outgoing.destroy(new Error('the service stopped answering')));
      outgoing.on('error', reject).end(body);
    });
  }
}
