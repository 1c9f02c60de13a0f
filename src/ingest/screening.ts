import type { DataCategory, Outcome } from '../core/event/outcomes.ts';
import type { Json } from '../core/event/types.ts';
import { decodeStorePayload, joinPieces } from '../core/protocol/body.ts';
import { parseRoundedJson, parseSentJson } from '../core/protocol/json.ts';
import { LIMITS } from '../core/protocol/limits.ts';
import type { ReportContext } from '../core/protocol/reports.ts';
import type { ProjectSettings } from '../core/settings/project.ts';
import { HttpError, overloaded, tooLarge } from '../platform/base/http-error.ts';
import type { Item } from './contents.ts';
import type { ItemKind, KindsByType } from './item-kind.ts';
import { SENTRY_TYPES } from './sentry-types.ts';
import type { PendingItem } from './submission.ts';
import type { Endpoint } from './upload.ts';

/** A request as plain data, which can be sent to a thread. */
export interface ScreenRequest extends ReportContext {
  endpoint: Endpoint;
  items: Item[];
  settings: ProjectSettings;
  receivedAt: number;
  clientIp?: string;
  client?: string;
  eventId?: string;
  sentAt?: string;
  /** Whether a store request's payload is already out of its zlib and base64. */
  unwrapped?: boolean;
}

export interface ScreenResult {
  items: PendingItem[];
  /** What became of the items that are not queued. */
  outcomes: [DataCategory, Outcome, reason: string, count?: number][];
  /** The id to answer with, and the event that the request's files belong to. */
  eventId?: string;
  /** The body to answer with, where that is more than the id. */
  reply?: object;
  /** What becomes of the files if their event is not stored. */
  filesOutcome?: [Outcome, reason: string];
  rejection?: Pick<HttpError, 'status' | 'reason' | 'message'>;
}

/** What a kind's `parse` works with. */
export interface Screening {
  request: ScreenRequest;
  result: ScreenResult;
  /** Parses a payload as an item of this type, adds its items to the result, and returns them. */
  parseAs(type: string, payload: Json): object[];
}

export function bytesOf({ pieces, dropped }: Item): Buffer {
  if (dropped === 'incomplete') throw new HttpError(400, 'bad_envelope', 'Invalid envelope: an item is cut short');
  if (dropped) throw dropped === 'overloaded' ? overloaded() : tooLarge('An item', LIMITS.eventBytes);
  return joinPieces(pieces);
}

function payloadOf(item: Item, { endpoint, unwrapped }: ScreenRequest): Buffer {
  const bytes =
    endpoint === 'store' && !unwrapped ? decodeStorePayload(bytesOf(item), LIMITS.eventBytes) : bytesOf(item);
  if (!bytes || bytes.length > LIMITS.eventBytes) throw tooLarge('The event', LIMITS.eventBytes);
  return bytes;
}

/**
 * Turns a request's bytes into items that can be written. It does no I/O, so nothing parsed outlives the call. A bad
 * item never costs the others. Only a bad main item decides the reply, because 200 would claim that it was stored.
 */
export function screenItems(request: ScreenRequest, kinds: KindsByType): ScreenResult {
  const { endpoint, items, eventId } = request;
  const result: ScreenResult = { items: [], outcomes: [], eventId };
  const keep = ({ section, category }: ItemKind, parsed: object[]): object[] => {
    for (const item of parsed) result.items.push({ section, category, item });
    return parsed;
  };
  const screening: Screening = {
    request,
    result,
    parseAs(type, payload) {
      const kind = kinds.get(type);
      if (!kind?.parse) throw new Error(`No item kind parses the type ${type}`);
      return keep(kind, kind.parse(payload, screening));
    },
  };
  const main = endpoint === 'envelope' ? items.find((item) => item.type === 'event') : items[0];
  if (!main && items.some((item) => item.type === 'transaction')) result.filesOutcome = ['unsupported', 'attachment'];
  for (const item of items) {
    const { type } = item;
    const kind = kinds.get(type);
    if (!kind) {
      const known = SENTRY_TYPES.get(type);
      result.outcomes.push([known ?? 'unknown', 'unsupported', known ? type : 'unknown']);
    } else if (type === 'event' && item !== main) {
      result.outcomes.push([kind.category, 'invalid', 'second_event']);
    } else {
      try {
        const payload = payloadOf(item, request);
        const parsed = kind.parseBytes?.(payload, screening);
        if (parsed) keep(kind, parsed);
        else screening.parseAs(type, (type === 'event' ? parseSentJson : parseRoundedJson)(payload.toString()));
      } catch (error) {
        if (!(error instanceof HttpError)) throw error;
        const { status, reason, message } = error;
        result.outcomes.push([kind.category, status === 503 ? 'rate_limited' : 'invalid', reason]);
        if (item === main) result.rejection = { status, reason, message };
      }
    }
  }
  return result;
}
