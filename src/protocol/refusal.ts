/** A request or item that is turned down. The message never quotes the body, which may hold secrets. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    /** The reason counted in `outcomes`. */
    readonly reason: string,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }
}

export function tooLarge(what: string, limitBytes: number): Refusal {
  const limit = limitBytes < 2 ** 20 ? `${limitBytes / 2 ** 10} KiB` : `${limitBytes / 2 ** 20} MiB`;
  return new Refusal(413, 'too_large', `${what} is larger than the limit of ${limit}`);
}

export const emptyBody = (): Refusal => new Refusal(400, 'empty_body', 'The request body is empty');

/** Without `Retry-After`, which would make SDKs hold back their ordinary events too. */
export const overloaded = (): Refusal => new Refusal(503, 'overloaded', 'Too many large requests at once');

/** For a fault on the server's side that will pass. SDKs send nothing at all until then. */
export const unavailable = (reason: string, message: string): Refusal =>
  new Refusal(503, reason, message, { 'Retry-After': '10' });
