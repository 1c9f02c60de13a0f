import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Response } from 'express';

/** Anyone with a DSN can attach HTML, so a file is always sent as a download that browsers will not render. */
export function sendDownload(response: Response, name: string, content: Readable): Promise<void> {
  response.attachment(name).set({ 'Content-Type': 'application/octet-stream', 'Content-Security-Policy': 'sandbox' });
  return pipeline(content, response);
}
