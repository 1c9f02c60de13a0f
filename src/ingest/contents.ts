import { MAX_STORE_BYTES } from '../core/protocol/body.ts';
import { LIMITS } from '../core/protocol/limits.ts';
import { emptyBody, overloaded, tooLarge } from '../platform/base/http-error.ts';
import type { ItemKind } from './item-kind.ts';
import type { Upload } from './upload.ts';

export interface Payload {
  pieces: Uint8Array[];
  size: number;
  /** Why the pieces were not kept. */
  dropped?: 'too_large' | 'overloaded' | 'incomplete';
}

export interface Item extends Payload {
  type: string;
}

export interface AttachedFile extends Item, Pick<ItemKind, 'section' | 'category'> {
  name: string;
  contentType: string;
}

/** A request's items as bytes. Any body but an envelope is one item. */
export interface Contents {
  eventId?: string;
  sentAt?: string;
  items: Item[];
  files: AttachedFile[];
}

/** Payloads that share a limit. One that exceeds it or finds no memory is dropped, and its bytes stop counting. */
export class Budget {
  constructor(
    private readonly upload: Upload,
    private readonly pool: keyof Upload['memory'],
    private remaining: number,
  ) {}

  add(payload: Payload, piece: Buffer, statedSize = 0): void {
    if (payload.dropped) return;
    if (Math.max(piece.length, statedSize - payload.size) > this.remaining) this.drop(payload, 'too_large');
    else if (!this.upload.memory[this.pool].take(this.upload.projectId, piece.length)) this.drop(payload, 'overloaded');
    else {
      // A small view would keep all of a large chunk alive.
      payload.pieces.push(piece.buffer.byteLength > 2 * piece.length + Buffer.poolSize ? Buffer.from(piece) : piece);
      payload.size += piece.length;
      this.remaining -= piece.length;
    }
  }

  drop(payload: Payload, cause: Payload['dropped']): void {
    this.upload.memory[this.pool].giveBack(payload.pieces);
    this.remaining += payload.size;
    Object.assign(payload, { pieces: [], size: 0, dropped: cause });
  }
}

export async function readWholeBody(upload: Upload): Promise<Contents> {
  const item: Item = { type: upload.endpoint === 'user-feedback' ? 'user_report' : 'event', pieces: [], size: 0 };
  const budget = new Budget(upload, 'json', MAX_STORE_BYTES);
  for await (const piece of await upload.body()) {
    budget.add(item, piece);
    if (item.dropped) throw item.dropped === 'overloaded' ? overloaded() : tooLarge('The body', LIMITS.eventBytes);
  }
  if (item.size === 0) throw emptyBody();
  return { items: [item], files: [] };
}
