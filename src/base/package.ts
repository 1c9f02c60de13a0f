import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** A file or folder that ships with the package. */
export const packagePath = (relative: string): string => fileURLToPath(new URL(`../../${relative}`, import.meta.url));

export const VERSION: string = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')).version;
