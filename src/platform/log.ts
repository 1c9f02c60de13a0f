import { isatty } from 'node:tty';
import pino from 'pino';

const STDERR = 2;

const destination = isatty(STDERR)
  ? (await import('pino-pretty')).build({ destination: STDERR, sync: true, ignore: 'pid,hostname', singleLine: true })
  : pino.destination({ dest: STDERR, sync: true, maxLength: 1024 * 1024 });
// A log on a full disk must not stop the server.
destination.on('error', () => {});

/** JSON lines on standard error, or readable ones on a terminal. Never pass it event content. */
export const log = pino(
  { timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
  destination,
);

const REPEAT_AFTER_MS = 30_000;
const lastWarned = new Map<string, number>();

/** For faults that recur throughout an outage. `message` must be a constant. */
export function warnSparingly(message: string, details: Record<string, unknown> = {}): void {
  if (Date.now() - (lastWarned.get(message) ?? 0) < REPEAT_AFTER_MS) return;
  lastWarned.set(message, Date.now());
  log.warn(details, message);
}
