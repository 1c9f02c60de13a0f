import type { Chore } from '../base/chore.ts';
import type { Storage } from '../services.ts';

export function startIntegrationChores(_storage: Storage): Chore[] {
  return [];
}
