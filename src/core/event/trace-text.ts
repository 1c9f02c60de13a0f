import type { Frame, SentryEvent, Stacktrace } from './types.ts';

export interface Trace {
  /** Such as `TypeError: order has no customer`. */
  heading: string;
  /** Innermost call first. */
  frames: Frame[];
}

const innermostFirst = (stack: Stacktrace | undefined): Frame[] => stack?.frames.toReversed() ?? [];

/** The error that was caught and then its causes; or, for a message, the stack that came with it. */
export function tracesOf(event: SentryEvent): Trace[] {
  const threads = event.threads?.values ?? [];
  const thread = threads.find((each) => each.crashed) ?? threads.find((each) => each.current) ?? threads[0];
  const fallback = event.stacktrace ?? thread?.stacktrace;
  const exceptions = event.exception?.values.toReversed() ?? [];
  if (exceptions.length === 0) return [{ heading: event.logentry?.formatted ?? '', frames: innermostFirst(fallback) }];
  return exceptions.map(({ type, value, stacktrace }, index) => ({
    heading: [type, value].filter(Boolean).join(': '),
    frames: innermostFirst(stacktrace ?? (index === 0 ? fallback : undefined)),
  }));
}

/** `file:line:column`, as far as they are known. */
export function frameLocation(frame: Frame): string {
  const place =
    frame.filename ?? frame.abs_path ?? frame.module ?? frame.package ?? frame.instruction_addr ?? 'unknown';
  return [place, frame.lineno, frame.lineno && frame.colno].filter(Boolean).join(':');
}

const LONGEST_SOURCE_LINE = 160;

/** The stack trace as lines of text. The project's own frames are marked with `>` and show their source line. */
export function traceLines(event: SentryEvent): string[] {
  return tracesOf(event).flatMap(({ heading, frames }, index) => [
    ...`${index > 0 ? 'Caused by: ' : ''}${heading}`.split(/\r?\n/),
    ...frames.flatMap((frame) => {
      const call = `${frame.in_app ? '>' : ' '} at ${frame.function ?? '<anonymous>'} (${frameLocation(frame)})`;
      const source = frame.in_app && frame.context_line?.trim().slice(0, LONGEST_SOURCE_LINE);
      return source ? [`  ${call}`, `        ${source}`] : [`  ${call}`];
    }),
  ]);
}
