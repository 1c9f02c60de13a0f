import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Response } from 'express';

/** Anyone with a DSN can attach a page, so a file is only ever sent as bytes to save. */
export function sendDownload(response: Response, name: string, content: Readable): Promise<void> {
  response.attachment(name).set({ 'Content-Type': 'application/octet-stream', 'Content-Security-Policy': 'sandbox' });
  return pipeline(content, response);
}
