import type { SentryEvent, StackOwner } from './types.ts';

/** Every part of an event that can carry a stack. */
export function stackOwners(event: SentryEvent): StackOwner[] {
  return [...(event.exception?.values ?? []), ...(event.threads?.values ?? []), event];
}
