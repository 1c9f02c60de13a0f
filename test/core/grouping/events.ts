import { groupEvent } from '../../../src/core/grouping/group.ts';
import { markInApp } from '../../../src/core/grouping/in-app.ts';
import { parseFingerprintRules } from '../../../src/core/grouping/rules.ts';

export const at = (filename, name, more) => ({ filename, abs_path: filename, function: name, ...more });
export const inClass = (module, name, more) => ({ module, function: name, ...more });
export const thrown = (frames, more) => ({ type: 'Failure', value: 'no luck', stacktrace: { frames }, ...more });
export const raised = (platform, ...values) => ({ platform, exception: { values } });
export const crash = (platform, frames, more) => raised(platform, thrown(frames, more));
export const logged = (formatted, message, more) => ({ logentry: { formatted, message }, ...more });

export function marked(fields, prefixes) {
  const event = structuredClone({
    event_id: 'a'.repeat(32),
    timestamp: 0,
    platform: 'other',
    level: 'error',
    ...fields,
  });
  markInApp(event, { include: [], exclude: [], ...prefixes });
  return event;
}

export function group(fields, rules = '') {
  return groupEvent(marked(fields), fields.tags ?? {}, parseFingerprintRules(rules));
}

export function shareIssue(first, second) {
  const known = new Set(group(first).hashes.map(({ hash }) => hash));
  return group(second).hashes.some(({ hash }) => known.has(hash));
}
