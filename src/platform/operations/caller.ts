import { UserError } from '../base/errors.ts';
import type { Scope } from '../db/database.ts';
import { grantOf, type Permission, type Role, type TokenScope } from './permissions.ts';

export interface UserCaller {
  kind: 'user';
  id: number;
  email: string;
  role: Role;
  projects: Scope;
}

export interface TokenCaller {
  kind: 'token';
  id: number;
  name: string;
  scopes: readonly TokenScope[];
  projects: Scope;
}

/** Who is asking, and the projects that they may see. */
export type Caller = UserCaller | TokenCaller | { kind: 'visitor' | 'command line' | 'system'; projects: Scope };

export const VISITOR: Caller = { kind: 'visitor', projects: [] };
export const COMMAND_LINE: Caller = { kind: 'command line', projects: 'all' };
export const SYSTEM: Caller = { kind: 'system', projects: 'all' };

/** The name under which a caller's changes appear in an issue's activity. Errata's own have none. */
export function actorOf(caller: Caller): string | null {
  if (caller.kind === 'user') return caller.email;
  if (caller.kind === 'token') return `token ${caller.name}`;
  return caller.kind === 'system' ? null : caller.kind;
}

export function can(caller: Caller, permission: Permission): boolean {
  const { roles, scopes, wholeInstallation } = grantOf(permission);
  if (wholeInstallation && caller.projects !== 'all') return false;
  if (caller.kind === 'user') return roles.includes(caller.role);
  if (caller.kind === 'token') return scopes.some((scope) => caller.scopes.includes(scope));
  return caller.kind !== 'visitor' || permission === 'public';
}

/** Each interface adds who could do it instead. */
export class ForbiddenError extends UserError {
  constructor(readonly permission: Permission) {
    super('You do not have permission to perform this action');
  }
}

export function authorize(caller: Caller, permission: Permission): void {
  if (!can(caller, permission)) throw new ForbiddenError(permission);
}
