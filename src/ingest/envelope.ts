import { parseEventId } from '../core/event/event-id.ts';
import type { JsonObject } from '../core/event/types.ts';
import { EnvelopeParser, type ItemHeader } from '../core/protocol/envelope.ts';
import { LIMITS } from '../core/protocol/limits.ts';
import { HttpError, tooLarge } from '../platform/base/http-error.ts';
import { Budget, type Contents, type Item, type Payload } from './contents.ts';
import type { KindsByType } from './item-kind.ts';
import { paced } from './pacing.ts';
import type { Upload } from './upload.ts';

/** After these faults the items that came before can still be trusted. A corrupt compressed stream gives no such promise. */
const DROPPED_BY_FAULT: Record<string, Payload['dropped']> = {
  overloaded: 'overloaded',
  bad_envelope: 'incomplete',
  stalled: 'incomplete',
  cut_off: 'incomplete',
};

const textOf = (header: JsonObject, name: string): string | undefined => {
  const value = header[name];
  return typeof value === 'string' && value ? value.slice(0, 255).toWellFormed() : undefined;
};

/** Keeps what fits of an envelope as it streams by. `identify` is given the DSN of its header before any item is read. */
export async function readEnvelope(
  upload: Upload,
  kinds: KindsByType,
  identify?: (dsn?: string) => Promise<void>,
): Promise<Contents> {
  const contents: Contents = { eventId: undefined, sentAt: undefined, items: [], files: [] };
  const budgets = {
    event: new Budget(upload, 'json', LIMITS.eventBytes),
    others: new Budget(upload, 'json', LIMITS.eventBytes),
    files: new Budget(upload, 'files', LIMITS.attachmentBytes),
  };
  let dsn: string | undefined;
  let event: Item | undefined;
  let latest: [Payload, Budget | undefined] | undefined;

  const onHeader = (header: JsonObject): void => {
    dsn = typeof header.dsn === 'string' ? header.dsn : undefined;
    contents.eventId = parseEventId(header.event_id);
    contents.sentAt = textOf(header, 'sent_at');
  };
  const begin = (header: ItemHeader): [Payload, Budget | undefined] => {
    const kind = kinds.get(header.type);
    if (kind && !kind.parse) {
      const file = {
        type: header.type,
        section: kind.section,
        category: kind.category,
        name: textOf(header, 'filename') ?? header.type,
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
    // If no kind takes the type, only its name is kept.
    return [item, kind && budgets.others];
  };
  const parser = new EnvelopeParser(onHeader, (header) => {
    latest = begin(header);
    const [payload, budget] = latest;
    const statedSize = header.length ?? 0;
    return (piece) => budget?.add(payload, piece, statedSize);
  });

  /** The rest of the body is not read. An event that came before it is kept. */
  const stopEarly = (error: HttpError, cause: Payload['dropped']): Contents => {
    const [payload, budget] = latest ?? [];
    // What is malformed after a file may be the rest of that file, if its stated length was too short.
    const isMalformed = error.reason === 'bad_envelope';
    if (payload && (parser.inPayload || (isMalformed && payload === contents.files.at(-1))))
      budget?.drop(payload, cause);
    else if (isMalformed) contents.items.push({ type: 'unknown', pieces: [], size: 0 });
    if (!event || event.dropped) throw error;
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
    parser.end();
  } catch (error) {
    if (!(error instanceof HttpError && error.reason in DROPPED_BY_FAULT)) throw error;
    return stopEarly(error, DROPPED_BY_FAULT[error.reason]);
  }
  await unidentified?.(dsn);
  return contents;
}
