import { cut } from './text.ts';
import type { Json } from './types.ts';

/** When there are too many parts for a fair share to be of use, the first ones get this much and the last ones go. */
export const LEAST_SHARE = 50;

/** Each part's share of the budget. Light parts stay whole, and heavy ones share the rest equally. */
export function allot(weights: number[], budget: number, leastShare: number): number[] {
  let left = budget;
  let level = Number.POSITIVE_INFINITY;
  for (const [index, weight] of weights.toSorted((a, b) => a - b).entries()) {
    const equalShare = left / (weights.length - index);
    if (weight > equalShare) {
      level = Math.max(equalShare, leastShare);
      break;
    }
    left -= weight;
  }
  left = budget;
  return weights.map((weight) => {
    const share = Math.min(weight, level, left + 1e-6);
    left = Math.max(0, left - share);
    return share;
  });
}

/** Measures data in values, and cuts it to size. Each `charsPerValue` characters count as one more value. */
export class Scale {
  /** Cutting asks for a weight again at each level. */
  readonly #heavy = new Map<object, number>();

  constructor(private readonly charsPerValue: number) {}

  weigh(value: unknown): number {
    if (typeof value === 'string' || typeof value === 'bigint') return 1 + String(value).length / this.charsPerValue;
    if (typeof value !== 'object' || value === null) return value === undefined ? 0 : 1;
    const known = this.#heavy.get(value);
    if (known !== undefined) return known;
    let weight = 1;
    if (Array.isArray(value)) for (const item of value) weight += this.weigh(item);
    else for (const key in value) weight += key.length / this.charsPerValue + this.weigh(value[key as keyof object]);
    if (weight > LEAST_SHARE) this.#heavy.set(value, weight);
    return weight;
  }

  /** A value of the same type within the budget. Lists and objects lose their last entries. */
  shrink(value: Json, budget: number): Json {
    if (typeof value === 'string') return cut(value, Math.max(Math.floor((budget - 1) * this.charsPerValue), 2));
    if (typeof value !== 'object' || value === null) return value;
    const keys = Array.isArray(value) ? undefined : Object.keys(value).slice(0, budget);
    const parts = Array.isArray(value) ? value.slice(0, budget) : (keys?.map((key) => value[key]) ?? []);
    const keyWeight = (index: number): number => (keys?.[index]?.length ?? 0) / this.charsPerValue;
    const weights = parts.map((part, index) => keyWeight(index) + this.weigh(part));
    const kept = allot(weights, budget - 1, LEAST_SHARE).flatMap((share, index): [string, Json][] => {
      const [part, room] = [parts[index], share - keyWeight(index)];
      const whole = share === weights[index];
      if (part === undefined || (!whole && room < 1)) return [];
      return [[keys?.[index] ?? '', whole ? part : this.shrink(part, room)]];
    });
    return keys ? Object.fromEntries(kept) : kept.map(([, part]) => part);
  }
}
