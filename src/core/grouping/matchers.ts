import { UserError } from '../../platform/base/errors.ts';
import { compileGlobs } from '../event/glob.ts';
import { stackOwners } from '../event/stacks.ts';
import type { Exception, Frame, SentryEvent } from '../event/types.ts';
import { familyOf } from './family.ts';
import { type Tags, tagValue } from './variables.ts';

type Test = (text: string) => boolean;
type Texts = (string | undefined)[];

/** The conditions of one rule. Those on exceptions must hold for one exception, those on frames for one frame. */
export interface Conditions {
  event: ((event: SentryEvent, tags: Tags) => boolean)[];
  exception: ((exception: Exception) => boolean)[];
  frame: ((frame: Frame) => boolean)[];
}

const ALIASES = new Map([
  ['error.type', 'type'],
  ['error.value', 'value'],
  ['stack.abs_path', 'path'],
  ['stack.module', 'module'],
  ['stack.function', 'function'],
  ['stack.package', 'package'],
]);

function familyName({ platform }: SentryEvent): string {
  const family = familyOf(platform);
  return family === 'javascript' || family === 'native' ? family : 'other';
}

const EVENT_FIELDS = new Map<string, (event: SentryEvent) => Texts>([
  ['message', (event) => [event.logentry?.formatted, ...(event.exception?.values ?? []).map(({ value }) => value)]],
  ['logger', (event) => [event.logger]],
  ['level', (event) => [event.level]],
  ['release', (event) => [event.release]],
  ['family', (event) => [familyName(event)]],
  ['sdk', ({ sdk }) => [typeof sdk?.name === 'string' ? sdk.name : 'other']],
]);
const FRAME_FIELDS = new Map<string, (frame: Frame) => Texts>([
  ['path', (frame) => [frame.abs_path, frame.filename]],
  ['module', (frame) => [frame.module]],
  ['function', (frame) => [frame.function ?? '<unknown>']],
  ['package', (frame) => [frame.package]],
  ['app', (frame) => [frame.in_app ? 'yes' : 'no']],
]);

/** In a path, `*` stays within one directory and `**` crosses any number. */
function pathTest(pattern: string): Test {
  const steps = pattern.split(/[\\/]/).map((step) => ({ deep: step.includes('**'), step, test: compileGlobs([step]) }));
  const matches = (names: string[]) => {
    // reached[n] tells whether the steps so far can consume exactly n names.
    let reached = [true, ...names.map(() => false)];
    for (const { deep, step, test } of steps) {
      const before = reached;
      const first = before.indexOf(true);
      if (first < 0) return false;
      reached = before.map((_, n) => {
        if (step === '**') return n >= first;
        const name = names[n - 1];
        return name !== undefined && (deep ? n > first : before[n - 1] === true) && (step ? test(name) : !name);
      });
    }
    return reached[names.length] === true;
  };
  return (path) => {
    const names = path.split(/[\\/]/);
    return matches(names) || (names[0] !== '' && matches(['', ...names]));
  };
}

function testOf(field: string, pattern: string): Test {
  if (field === 'path' || field === 'package') return pathTest(pattern);
  if (field === 'app') {
    if (!/^(?:yes|true|1|no|false|0)$/i.test(pattern)) throw new UserError(`app takes yes or no, not "${pattern}"`);
    return compileGlobs([/^[yt1]/i.test(pattern) ? 'yes' : 'no']);
  }
  if (field !== 'family' && field !== 'sdk') return compileGlobs([pattern]);
  const names = pattern.split(',');
  if (field === 'family' && !names.every((name) => /^(?:javascript|native|other|all)$/i.test(name))) {
    throw new UserError(`family takes javascript, native, other or all, not "${pattern}"`);
  }
  return compileGlobs(names.map((name) => (name === 'all' ? '*' : name)));
}

export function addCondition(conditions: Conditions, key: string, pattern: string, negated: boolean): void {
  const field = ALIASES.get(key) ?? key;
  const test = testOf(field, pattern);
  const holds = (texts: Texts) => texts.some((text) => text !== undefined && test(text)) !== negated;
  const ofEvent = EVENT_FIELDS.get(field);
  const ofFrame = FRAME_FIELDS.get(field);
  const tag = /^tags\.(.+)/.exec(field)?.[1];
  if (ofEvent) conditions.event.push((event) => holds(ofEvent(event)));
  else if (ofFrame) conditions.frame.push((frame) => holds(ofFrame(frame)));
  else if (field === 'type' || field === 'value') conditions.exception.push((exception) => holds([exception[field]]));
  else if (tag) conditions.event.push((_, tags) => holds([tagValue(tags, tag)]));
  else {
    const known = [...ALIASES.keys(), ...EVENT_FIELDS.keys(), 'app', 'tags.NAME'].join(', ');
    throw new UserError(`unknown matcher "${key}"; use one of ${known}`);
  }
}

function holdForOne<Item>(tests: ((item: Item) => boolean)[], items: Item[] = []): boolean {
  return items.some((item) => tests.every((test) => test(item)));
}

export function conditionsHold(conditions: Conditions, event: SentryEvent, tags: Tags): boolean {
  const { exception, frame } = conditions;
  return (
    conditions.event.every((test) => test(event, tags)) &&
    (exception.length === 0 || holdForOne(exception, event.exception?.values)) &&
    (frame.length === 0 || stackOwners(event).some((owner) => holdForOne(frame, owner.stacktrace?.frames)))
  );
}
