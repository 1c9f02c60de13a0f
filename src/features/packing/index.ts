// Events that come slowly are saved in small blocks. This packs those together, so that they compress as well as a flood's.
import type { Feature } from '../feature.ts';
import { startPacking } from './pack.ts';

export default { chores: (services) => [startPacking(services)] } satisfies Feature;
