// The parts of an event that repeat, or need no change, are cut out of its payload before parsing. Anything unusual
// takes the ordinary way, which gives the same event once its JSON is parsed.
import { type NormalizeContext, normalizeEvent } from './normalize.ts';
import { KnownFields } from './shortcuts/known-fields.ts';
import { type CutStacks, KnownStacks } from './shortcuts/known-stacks.ts';
import { cutVariables, linkVariables } from './shortcuts/plain-variables.ts';
import { stackOwners } from './stacks.ts';
import type { SentryEvent } from './types.ts';

/** A payload up to this size cannot pass a limit on values, so what is cut from it need not be counted. */
const LARGEST_PAYLOAD = 96 * 1024;

/** What a project's settings do to an event. */
interface Rules {
  scrub(event: SentryEvent): void;
  markInApp(event: SentryEvent): void;
  isInert(json: Buffer): boolean;
}

/** An event that is fit only for filtering, scrubbing and packing, and the JSON that its `ReadyFill`s stand for. */
type CutEvent = [event: SentryEvent, variables: Buffer[]];

export class Shortcuts {
  readonly #stacks: KnownStacks;
  readonly #fields: KnownFields;

  constructor(private readonly rules: Rules) {
    this.#stacks = new KnownStacks(rules.scrub, rules.markInApp);
    this.#fields = new KnownFields(rules.scrub);
  }

  /** Like `normalizeEvent`, but from bytes. Undefined if the payload has to take the ordinary way. */
  normalize(payload: Buffer, context: NormalizeContext): CutEvent | undefined {
    if (payload.length > LARGEST_PAYLOAD) return undefined;
    const stacks = this.#stacks.cut(payload);
    // A stack with variables is known only once they are cut out, so a known one spares the search for them.
    const plain = stacks ? undefined : cutVariables(payload, this.rules.isInert);
    const withoutVariables = plain && this.#parse(plain.rest, this.#stacks.cut(plain.rest), plain.variables, context);
    return withoutVariables ?? this.#parse(payload, stacks, [], context);
  }

  #parse(
    payload: Buffer,
    stacks: CutStacks | undefined,
    variables: Buffer[],
    context: NormalizeContext,
  ): CutEvent | undefined {
    const [raw, fields = []] = this.#fields.parse(stacks?.text ?? payload.toString()) ?? [];
    if (!raw || (raw.type ?? 'error') !== 'error') return undefined;
    const event = normalizeEvent(raw, context);
    for (const { name, finished } of fields) event[name] = finished as unknown as Record<string, string>;

    let linked = stacks ? this.#stacks.putBack(event, stacks.cut) : 0;
    if (linked === undefined) return undefined;
    if (linked < variables.length)
      for (const { stacktrace } of stackOwners(event)) linked += linkVariables(stacktrace?.frames ?? []);
    // Any other object under the name `vars` has to be parsed where it stands.
    return linked === variables.length ? [event, variables] : undefined;
  }
}
