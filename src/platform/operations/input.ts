import { z } from 'zod';
import { UserError } from '../base/errors.ts';
import { parseChoice, parseTime, parseWholeNumber } from '../base/values.ts';

const MOST_FAULTS = 5;

/** Throws a `UserError` that names the fields at fault. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const faults = error.issues.map(({ path, message }) => `${path.join('.') || 'The body'}: ${message}`);
  throw new UserError(faults.slice(0, MOST_FAULTS).join('; '));
}

/** Text as people type it, read by a parser such as those of base/values.ts. Its complaint becomes the field's. */
export const typed = <Value>(parse: (text: string) => Value): z.ZodType<Value, string> =>
  z.string().transform((text, context) => {
    try {
      return parse(text.trim());
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      context.addIssue(error.message);
      return z.NEVER;
    }
  });

/** Names a thing by its id or by its name, such as a project's slug or an issue's short id. */
export const Ref = z.union([z.string(), z.int()]).transform((ref) => String(ref).trim().replaceAll('\0', ''));

/** The id in a reference, if it is one. */
export const idIn = (ref: string | number): number | undefined =>
  /^\d{1,15}$/.test(String(ref)) ? Number(ref) : undefined;

/** The fields that choose a page of a list. */
export const paging = (limit: number) => ({
  limit: z.int().min(1).default(limit),
  offset: z.int().min(0).default(0),
});

/** One of a few words, in any case. */
export const choice = <Word extends string>(words: readonly Word[]): z.ZodType<Word, string> =>
  typed((text) => parseChoice(text, words));

/** A whole number, or its digits. */
export const wholeNumber = (least = 0, most?: number): z.ZodType<number, number | string> =>
  z
    .union([z.number(), z.string()])
    .transform(String)
    .pipe(typed((text) => parseWholeNumber(text, least, most)));

/** A time, or text for one: a date, or a duration from now in the given direction. */
export const time = (direction: 'ago' | 'ahead'): z.ZodType<Date, Date | string> =>
  z
    .union([z.date().transform((date) => date.toISOString()), z.string()], 'it is not a time')
    .pipe(typed((text) => parseTime(text, direction)));
