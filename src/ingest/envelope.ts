import { parseEventId } from '../event/event-id.ts';
import type { JsonObject } from '../event/types.ts';
import { EnvelopeParser, type ItemHeader } from '../protocol/envelope.ts';
import { LIMITS } from '../protocol/limits.ts';
import { Refusal, tooLarge } from '../protocol/refusal.ts';
import { Budget, type Contents, type Item, type Payload } from './contents.ts';
import { paced } from './pacing.ts';
import type { Upload } from './upload.ts';

/** Of any other type, only the name is kept. */
const REPORT_TYPES = new Set(['user_report', 'feedback', 'client_report']);

const textOf = (header: JsonObject, name: string): string | undefined => {
  const value = header[name];
  return typeof value === 'string' && value ? value.slice(0, 255).toWellFormed() : undefined;
};

/** Keeps what fits of an envelope as it streams by. `identify` is given the DSN of its header before any item is read. */
export async function readEnvelope(upload: Upload, identify?: (dsn?: string) => Promise<void>): Promise<Contents> {
  const contents: Contents = { eventId: undefined, sentAt: undefined, items: [], files: [] };
  const budgets = {
    event: new Budget(upload, 'json', LIMITS.eventBytes),
    reports: new Budget(upload, 'json', LIMITS.eventBytes),
    files: new Budget(upload, 'files', LIMITS.attachmentBytes),
  };
  let dsn: string | undefined;
  let event: Item | undefined;
  let open: [Payload, Budget | undefined] | undefined;

  const onHeader = (header: JsonObject): void => {
    dsn = typeof header.dsn === 'string' ? header.dsn : undefined;
    contents.eventId = parseEventId(header.event_id);
    contents.sentAt = textOf(header, 'sent_at');
  };
  const begin = (header: ItemHeader): [Payload, Budget | undefined] => {
    if (header.type === 'attachment') {
      const name = textOf(header, 'filename') ?? 'attachment';
      const file = {
        name,
        contentType: textOf(header, 'content_type') ?? 'application/octet-stream',
        pieces: [],
        size: 0,
      };
      contents.files.push(file);
      return [file, budgets.files];
    }
    const item: Item = { type: header.type.slice(0, 64), pieces: [], size: 0 };
    contents.items.push(item);
    if (item.type === 'event') event ??= item;
    if (item === event) return [item, budgets.event];
    return [item, REPORT_TYPES.has(item.type) ? budgets.reports : undefined];
  };
  const parser = new EnvelopeParser(onHeader, (header) => {
    open = begin(header);
    const [payload, budget] = open;
    const statedSize = header.length ?? 0;
    return (piece) => budget?.add(payload, piece, statedSize);
  });

  /** The rest of the body is not read. An event that came before it is kept. */
  const stopEarly = (refusal: Refusal, cause: Payload['dropped']): Contents => {
    if (open && parser.inPayload) open[1]?.drop(open[0], cause);
    if (!event || event.dropped) throw refusal;
    return contents;
  };

  let size = 0;
  let unidentified = identify;
  try {
    for await (const chunk of await upload.body()) {
      const rest = unidentified ? await paced(upload.projectId, () => parser.pushHeader(chunk)) : chunk;
      if (!rest) continue;
      if (unidentified) await unidentified(dsn);
      unidentified = undefined;
      await paced(upload.projectId, () => parser.push(rest));
      size += chunk.length;
      if (size > LIMITS.envelopeBytes) return stopEarly(tooLarge('The envelope', LIMITS.envelopeBytes), 'too_large');
    }
  } catch (error) {
    if (error instanceof Refusal && error.reason === 'overloaded') return stopEarly(error, 'overloaded');
    throw error;
  }
  parser.end();
  await unidentified?.(dsn);
  return contents;
}
