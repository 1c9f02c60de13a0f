import type { Command } from 'commander';
import { createToken, listTokens, revokeToken, SCOPES, type Scope } from '../../db/tokens.ts';
import { parseChoice, reading } from '../../settings/values.ts';
import { define, jsonOption, run, runOrInstall } from '../command.ts';
import { type JsonOption, print, printList } from '../output.ts';

const addScopes = (text: string, earlier: Scope[] = []): Scope[] => [
  ...earlier,
  ...text.split(',').map((word) => reading('--scope', () => parseChoice(word.trim(), SCOPES))),
];

export function register(program: Command): void {
  const token = define(program, 'token', 'Manage the tokens that sentry-cli and scripts use', 'token create ci');

  define(
    token,
    'create <name>',
    'Make a token and print it, once',
    'token create ci',
    'token create ci --scope releases',
  )
    .option('--scope <scopes>', `only these of ${SCOPES.join(', ')}, with commas between them`, addScopes)
    .action((name: string, options: { scope?: Scope[] }) =>
      runOrInstall(async ({ db }) => print((await createToken(db, name, options.scope)).token)),
    );

  define(token, 'list', 'List the tokens, without their secrets', 'token list')
    .addOption(jsonOption())
    .action((options: JsonOption) =>
      run(async ({ db }) => {
        printList(await listTokens(db), options, 'No tokens. Make one with: errata token create NAME', {
          ID: (each) => each.id,
          NAME: (each) => each.name,
          SCOPES: (each) => each.scopes.join(','),
          CREATED: (each) => each.created_at,
          'LAST USED': (each) => each.last_used_at ?? 'never',
        });
      }),
    );

  define(token, 'revoke <token>', 'End a token, given its id, its name or itself', 'token revoke ci').action(
    (ref: string) =>
      run(async ({ db }) => {
        const { id, name } = await revokeToken(db, ref);
        print(`Token ${id} (${name}) is revoked.`);
      }),
  );
}
