import { createHash } from 'node:crypto';
import { globalAgent as httpAgent } from 'node:http';
import { globalAgent as httpsAgent } from 'node:https';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { S3, S3ServiceException } from '@aws-sdk/client-s3';
import { messageOf, UserError } from '../base/errors.ts';
import { MINUTE, SECOND } from '../base/time.ts';
import { type BlobInfo, type BlobStore, checkKey } from './store.ts';

export interface S3Location {
  bucket: string;
  /** Empty, or ending in a slash. */
  prefix: string;
  region: string;
  /** Undefined for Amazon's own. */
  endpoint: string | undefined;
  isPathStyle: boolean;
  /** The scheme and host that requests go to. */
  origin: string;
  /** Without them, the SDK looks for a profile or a role. */
  credentials: { accessKeyId: string; secretAccessKey: string; sessionToken?: string } | undefined;
}

const DOWNLOAD_ATTEMPTS = 3;
const ANSWER_WITHIN = 10 * SECOND;
const SLOWEST_UPLOAD_BYTES_PER_SECOND = 200_000;
/** This is generous, because a download also pauses while its reader is busy. */
const SILENCE_LIMIT = 5 * MINUTE;

async function connect({ region, endpoint, isPathStyle, credentials }: S3Location): Promise<S3> {
  // It warns that later releases of the SDK need a newer Node, which is no concern of Errata's users.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  const { S3 } = await import('@aws-sdk/client-s3');
  return new S3({
    region,
    endpoint,
    credentials,
    forcePathStyle: isPathStyle,
    followRegionRedirects: !endpoint,
    // Many S3-compatible services refuse the newer checksums. All take Content-MD5, and Object Lock does too.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    expectContinueHeader: false,
    requestHandler: {
      // The SDK's own agents have 50 sockets, which slow downloads could use up.
      httpAgent,
      httpsAgent,
      requestTimeout: ANSWER_WITHIN,
      throwOnRequestTimeout: true,
      socketTimeout: SILENCE_LIMIT,
    },
  });
}

function causeOf(error: unknown): string {
  const { name, $metadata } = error as Partial<S3ServiceException>;
  if (name === 'CredentialsProviderError') {
    return `${messageOf(error)}. Give the machine a role, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY`;
  }
  return $metadata?.httpStatusCode ? `${$metadata.httpStatusCode} ${name}: ${messageOf(error)}` : messageOf(error);
}

function unlessNoSuchKey(error: unknown): undefined {
  if (error instanceof Error && error.name === 'NoSuchKey') return undefined;
  throw error;
}

export class S3Store implements BlobStore {
  readonly description: string;
  #client: Promise<S3> | undefined;

  constructor(private readonly location: S3Location) {
    this.description = `s3://${location.bucket}/${location.prefix} at ${location.origin}`;
  }

  async put(key: string, data: Buffer): Promise<void> {
    const input = { ...this.#object(key), Body: data, ContentMD5: createHash('md5').update(data).digest('base64') };
    const requestTimeout = ANSWER_WITHIN + SECOND * Math.floor(data.length / SLOWEST_UPLOAD_BYTES_PER_SECOND);
    await this.#call('PUT', (s3) => s3.putObject(input, { requestTimeout }));
  }

  /** The SDK repeats a request that fails, but not a download that breaks off. */
  async get(key: string): Promise<Buffer | undefined> {
    for (let attempt = 1; ; attempt++) {
      const stream = await this.stream(key);
      try {
        return stream && (await buffer(stream));
      } catch (error) {
        if (attempt === DOWNLOAD_ATTEMPTS) throw this.#failure('GET', error);
      }
    }
  }

  async stream(key: string): Promise<Readable | undefined> {
    const object = this.#object(key);
    return (await this.#call('GET', (s3) => s3.getObject(object).catch(unlessNoSuchKey)))?.Body as Readable | undefined;
  }

  async delete(key: string): Promise<void> {
    const object = this.#object(key);
    await this.#call('DELETE', (s3) => s3.deleteObject(object).catch(unlessNoSuchKey));
  }

  /** Pages by marker, the form of listing that every S3-compatible service has. */
  async *list(prefix: string): AsyncIterable<BlobInfo> {
    const query = { Bucket: this.location.bucket, Prefix: this.location.prefix + prefix, EncodingType: 'url' } as const;
    for (let marker: string | undefined; ; ) {
      const previous = marker;
      const page = await this.#call('Listing', (s3) => s3.listObjects({ ...query, Marker: previous }));
      if (!page.Name) throw new UserError(`${this.description} did not answer with a listing. Check the endpoint.`);
      for (const { Key = '', Size = 0, LastModified = new Date() } of page.Contents ?? []) {
        marker = page.EncodingType === 'url' ? decodeURIComponent(Key.replaceAll('+', ' ')) : Key;
        // Consoles make an empty object for each "folder".
        if (marker.endsWith('/')) continue;
        yield { key: marker.slice(this.location.prefix.length), bytes: Size, modified: LastModified };
      }
      if (!page.IsTruncated) return;
      if (marker === previous) throw new UserError(`${this.description} cut a listing short and gave no way on.`);
    }
  }

  #object(key: string): { Bucket: string; Key: string } {
    return { Bucket: this.location.bucket, Key: this.location.prefix + checkKey(key) };
  }

  #failure(action: string, error: unknown): UserError {
    return new UserError(`${action} failed on ${this.description}: ${causeOf(error)}`, { cause: error });
  }

  async #call<T>(action: string, request: (s3: S3) => Promise<T>): Promise<T> {
    this.#client ??= connect(this.location);
    return request(await this.#client).catch((error: unknown) => {
      throw this.#failure(action, error);
    });
  }
}
