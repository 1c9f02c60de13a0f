import { randomBytes } from 'node:crypto';

/** A sender cannot guess this, so it can mark the place of a part that was cut out of a payload. */
export const TOKEN = randomBytes(12).toString('hex');
