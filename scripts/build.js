// `npm run build`, and npm's `prepare` step, which also runs where the compiler was left out (--omit=dev).
import { build, canBuild, isBuilt } from './checkout.js';
import { fail } from './run.js';

if (!isBuilt()) {
  if (canBuild()) build();
  else if (process.env.npm_command !== 'ci' && process.env.npm_command !== 'install') {
    fail('The compiler is not installed. Run: npm ci --include=dev');
  }
}
