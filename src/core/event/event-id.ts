import { randomUUID } from 'node:crypto';

const CANONICAL = /^[\da-f]{32}$/;
const UUID = /^[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}$/i;

/** 32 lowercase hex digits, from hex or a dashed UUID. */
export function parseEventId(value: unknown): string | undefined {
  if (typeof value !== 'string') return undefined;
  if (CANONICAL.test(value)) return value;
  return UUID.test(value) ? value.replaceAll('-', '').toLowerCase() : undefined;
}

export const newEventId = (): string => randomUUID().replaceAll('-', '');
