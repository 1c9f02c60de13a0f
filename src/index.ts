// What the author of a processor needs.
export type * from './core/event/extensions.ts';
export type * from './core/event/types.ts';
