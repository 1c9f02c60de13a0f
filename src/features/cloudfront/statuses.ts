import { UserError } from '../../platform/base/errors.ts';

export type StatusTest = (status: string) => boolean;

function rangeOf(word: string): [lowest: string, highest: string] {
  if (word === 'all') return ['000', '999'];
  if (/^\d(?:\d\d|\dx|xx)$/.test(word)) return [word.replaceAll('x', '0'), word.replaceAll('x', '9')];
  const [, lowest, highest] = /^(\d{3})-(\d{3})$/.exec(word) ?? [];
  if (lowest && highest && lowest <= highest) return [lowest, highest];
  throw new UserError(`"${word}" is not a status such as 404, 5xx, 500-504 or all`);
}

/** Reads a list such as `5xx,404`. */
export function parseStatuses(text: string): StatusTest {
  const ranges = text
    .trim()
    .toLowerCase()
    .split(/[\s,]+/)
    .map(rangeOf);
  return (status) => ranges.some(([lowest, highest]) => status >= lowest && status <= highest);
}
