import type { Readable } from 'node:stream';

export interface BlobInfo {
  key: string;
  bytes: number;
  modified: Date;
}

/** Keys are relative paths with `/` between their parts. */
export interface BlobStore {
  /** Where the blobs are, without credentials. */
  readonly description: string;
  /** Resolves once the blob is safely stored. */
  put(key: string, data: Buffer): Promise<void>;
  /** Undefined when there is no such blob. A store that cannot tell throws. */
  get(key: string): Promise<Buffer | undefined>;
  stream(key: string): Promise<Readable | undefined>;
  /** Deleting a blob that is not there succeeds. */
  delete(key: string): Promise<void>;
  /** Every blob whose key starts with `prefix`, which may end in the middle of a name. In no fixed order. */
  list(prefix: string): AsyncIterable<BlobInfo>;
}

/** Both a file system and a URL would resolve `.` and `..`, and so reach outside the store. */
export function checkKey(key: string): string {
  if (!key || key.includes('\0') || key.split('/').some((part) => part === '.' || part === '..')) {
    throw new Error(`${JSON.stringify(key)} is not a valid blob key`);
  }
  return key;
}
