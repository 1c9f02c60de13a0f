import type { Services } from '../services.ts';

export async function firstRunLink(_services: Services): Promise<string | undefined> {
  return undefined;
}
