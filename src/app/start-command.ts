import { type Command, Option } from 'commander';
import { define, wholeNumber } from '../cli/command.ts';
import { print } from '../cli/output.ts';
import { upgradeIfSmall } from '../features/upgrade/index.ts';
import { readConfig } from '../platform/config.ts';
import { log } from '../platform/log.ts';
import { COMMAND_LINE } from '../platform/operations/caller.ts';
import { runnerFor } from '../platform/operations/operation.ts';
import { ROLES, runServer, type ServerOptions } from './server.ts';
import { welcome } from './welcome.ts';

const DEFAULT_PORT = 9000;

export function register(program: Command): void {
  define(program, 'start', 'Run the server', 'start', 'start --role web --host 0.0.0.0 --port 8080')
    .option(
      '--port <port>',
      `the port to listen on (default: ${DEFAULT_PORT}; a worker listens only if given one)`,
      wholeNumber('--port', 0, 65_535),
    )
    .option('--host <host>', 'the address to listen on', '127.0.0.1')
    .addOption(new Option('--role <role>', 'which half to run').choices(ROLES).default('all'))
    .action(({ role, host, port }: Pick<ServerOptions, 'role' | 'host' | 'port'>) => {
      const config = readConfig(process.env);
      log.level = config.logLevel;
      return runServer(config, {
        role,
        host,
        port: port ?? (role === 'worker' ? undefined : DEFAULT_PORT),
        // Not `once`: under npm, one Ctrl-C arrives twice.
        stopped: new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve).on('SIGHUP', resolve)),
        onReady: async (services) => {
          await upgradeIfSmall(services);
          print(
            ...(role === 'worker'
              ? ['The Errata worker is ready.']
              : await welcome(runnerFor(services, COMMAND_LINE), services.publicUrl)),
          );
        },
      });
    });
}
