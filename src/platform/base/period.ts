import { z } from 'zod';
import { floorTo, HOUR } from './time.ts';

/** The time that a chart shows, as equal steps of whole hours. */
export const Period = z.object({ start: z.date(), stepMs: z.int().min(HOUR), steps: z.int().min(1).max(1000) });
export type Period = z.output<typeof Period>;

/** The last step holds the present. */
export function lastSteps(steps: number, stepMs: number): Period {
  return { start: new Date(floorTo(HOUR, Date.now()) + HOUR - steps * stepMs), stepMs, steps };
}
