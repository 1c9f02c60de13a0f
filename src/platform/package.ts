import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** A file or folder that ships with the package. */
export const packagePath = (relative: string): string => fileURLToPath(new URL(`../../${relative}`, import.meta.url));

/** The file that a thread runs. It is always the compiled one, also where tests have imported the source. */
export const threadEntry = (module: string): string => packagePath(`dist/${module}.js`);

export const VERSION: string = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')).version;
