// Who may use Errata: users and their logins, and API tokens. It turns a session or a token into a caller.
import type { Feature } from '../feature.ts';
import * as login from './operations/login.ts';
import * as tokens from './operations/tokens.ts';
import * as users from './operations/users.ts';

export { createFirstRunLink } from './operations/login.ts';
export { callerOfSession } from './queries/sessions.ts';
export { callerOfToken } from './queries/tokens.ts';

export default {
  operations: { ...login, ...users, ...tokens },
  commands: () => [import('./commands/user.ts'), import('./commands/token.ts')],
  pages: () => [import('./pages/account.tsx'), import('./pages/users.tsx'), import('./pages/tokens.tsx')],
  routes: () => [import('./routes.ts')],
} satisfies Feature;
