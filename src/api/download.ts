import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Call } from './route.ts';

export const wantsDownload = (call: Call): boolean => call.url.searchParams.has('download');

/** Anyone with a DSN can attach a page, so a file is only ever sent as bytes to save. */
export function sendDownload({ response }: Call, name: string, content: Readable): Promise<void> {
  response.attachment(name).set({ 'Content-Type': 'application/octet-stream', 'Content-Security-Policy': 'sandbox' });
  return pipeline(content, response);
}
