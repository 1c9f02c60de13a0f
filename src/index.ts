// What the author of a processor needs.
export type * from './event/extensions.ts';
export type * from './event/types.ts';
