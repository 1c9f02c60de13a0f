import { randomBytes, randomUUID } from 'node:crypto';

export const newId = () => randomUUID().replaceAll('-', '');

/** An event of the bug called `bug`: equal names share an issue, and different ones do not. */
export function errorEvent(bug, fields = {}) {
  const frames = [
    { filename: 'app/main.py', function: 'main', lineno: 3, context_line: 'run()', in_app: true },
    { filename: 'app/work.py', function: `do_${bug}`, lineno: 12, context_line: 'raise problem', in_app: true },
  ];
  return {
    event_id: newId(),
    platform: 'python',
    exception: { values: [{ type: `${bug}Error`, value: `${bug} went wrong`, stacktrace: { frames } }] },
    ...fields,
  };
}

/** Extra data that makes a batch too large for the queue. */
export const incompressible = () =>
  Object.fromEntries(Array.from({ length: 120 }, (_, n) => [`part${n}`, randomBytes(7000).toString('hex')]));

/** Each item is `[header, payload]`, the payload being bytes, text or a value for JSON. */
export function envelope(header, ...items) {
  const parts = items.flatMap(([itemHeader, payload]) => {
    const bytes = Buffer.isBuffer(payload)
      ? payload
      : Buffer.from(typeof payload === 'string' ? payload : JSON.stringify(payload));
    return [`${JSON.stringify({ ...itemHeader, length: bytes.length })}\n`, bytes, '\n'];
  });
  return Buffer.concat([`${JSON.stringify(header)}\n`, ...parts].map((part) => Buffer.from(part)));
}

export const eventEnvelope = (event, ...items) =>
  envelope({ event_id: event.event_id }, [{ type: 'event' }, event], ...items);
