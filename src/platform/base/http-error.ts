import { UserError } from './errors.ts';

/** A request or item that is turned down with a status of its own. The message never quotes the body, which may hold secrets. */
export class HttpError extends UserError {
  constructor(
    readonly status: number,
    /** The cause in one word, as `outcomes` counts it. */
    readonly reason: string,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }
}

export function tooLarge(what: string, limitBytes: number): HttpError {
  const limit = limitBytes < 2 ** 20 ? `${limitBytes / 2 ** 10} KiB` : `${limitBytes / 2 ** 20} MiB`;
  return new HttpError(413, 'too_large', `${what} is larger than the limit of ${limit}`);
}

export const emptyBody = (): HttpError => new HttpError(400, 'empty_body', 'The request body is empty');

/** It has no `Retry-After`, because that would make SDKs hold back their ordinary events too. */
export const overloaded = (): HttpError => new HttpError(503, 'overloaded', 'Too many large requests at once');

/** This is for a passing fault on the server's side. SDKs send nothing at all until `Retry-After` has passed. */
export const unavailable = (reason: string, message: string): HttpError =>
  new HttpError(503, reason, message, { 'Retry-After': '10' });
