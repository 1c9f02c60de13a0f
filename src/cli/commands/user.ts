import { text } from 'node:stream/consumers';
import { type Command, Option } from 'commander';
import {
  changePassword,
  changeRole,
  createUser,
  getUser,
  listUsers,
  removeUser,
  USER_ROLES,
  type UserRole,
} from '../../db/users.ts';
import { parseChoice } from '../../settings/values.ts';
import { generatePassword, hashPassword } from '../../ui/passwords.ts';
import { define, jsonOption, run, runOrInstall } from '../command.ts';
import { confirm } from '../confirm.ts';
import { type JsonOption, print, printList } from '../output.ts';

interface PasswordOptions {
  password?: string;
  passwordStdin?: boolean;
}

const takingPassword = (command: Command): Command =>
  command
    .option('--password <password>', 'the password; without one, a random one is printed once')
    .addOption(new Option('--password-stdin', 'read the password from standard input').conflicts('password'));

/** The hash to store, and the line that shows the password if nobody chose it. */
async function newPassword(options: PasswordOptions): Promise<{ passwordHash: string; shown: string[] }> {
  const given = options.passwordStdin ? (await text(process.stdin)).replace(/[\r\n]+$/, '') : options.password;
  const password = given ?? generatePassword();
  return { passwordHash: await hashPassword(password), shown: given === undefined ? [`Password: ${password}`] : [] };
}

export function register(program: Command): void {
  const user = define(program, 'user', 'Manage who can log in to the pages', 'user create ada@example.com');

  takingPassword(
    define(
      user,
      'create <email>',
      'Create a user; the first is an admin',
      'user create ada@example.com',
      'user create ada@example.com --admin --password-stdin < password.txt',
    ),
  )
    .addOption(new Option('--role <role>', 'a member triages, but changes no settings or users').choices(USER_ROLES))
    .addOption(new Option('--admin', 'the same as --role admin').conflicts('role'))
    .action(async (email: string, options: PasswordOptions & { role?: UserRole; admin?: boolean }) => {
      const { passwordHash, shown } = await newPassword(options);
      await runOrInstall(async ({ db, publicUrl }) => {
        const created = await createUser(db, { email, passwordHash, role: options.admin ? 'admin' : options.role });
        print(`Created ${created.role} ${created.email}. Log in at ${publicUrl}/login`, ...shown);
      });
    });

  define(user, 'list', 'List the users', 'user list')
    .addOption(jsonOption())
    .action((options: JsonOption) =>
      run(async ({ db }) =>
        printList(await listUsers(db), options, 'No users. Make one with: errata user create EMAIL', {
          EMAIL: (each) => each.email,
          ROLE: (each) => each.role,
          'LAST LOGIN': (each) => each.last_login_at ?? 'never',
        }),
      ),
    );

  takingPassword(
    define(
      user,
      'reset-password <email>',
      "Set a new password and end the user's sessions",
      'user reset-password ada@example.com',
    ),
  ).action(async (email: string, options: PasswordOptions) => {
    const { passwordHash, shown } = await newPassword(options);
    await run(async ({ db }) => {
      const found = await getUser(db, email);
      await changePassword(db, found, passwordHash);
      print(`Changed the password of ${found.email} and ended their sessions.`, ...shown);
    });
  });

  define(user, 'role <email> <role>', 'Make a user an admin or a member', 'user role ada@example.com admin').action(
    (email: string, typed: string) =>
      run(async ({ db }) => {
        const role = parseChoice(typed, USER_ROLES);
        await changeRole(db, await getUser(db, email), role);
        print(`The role of ${email} is ${role}.`);
      }),
  );

  define(user, 'remove <email>', 'Remove a user and end their sessions', 'user remove ada@example.com')
    .option('-y, --yes', 'do not ask')
    .action((email: string, { yes }: { yes?: boolean }) =>
      run(async ({ db }) => {
        const found = await getUser(db, email);
        if (!yes) await confirm(`Remove ${found.email}?`);
        await removeUser(db, found);
        print(`Removed ${found.email}.`);
      }),
    );
}
