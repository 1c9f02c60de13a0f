import { groupBy } from '../../platform/base/collections.ts';
import type { Exception, SentryEvent } from '../event/types.ts';
import { variantsOf } from './exception.ts';

/** The `mechanism.source` of a cause, as opposed to a group's member. Some JavaScript SDKs mark every error that has a cause as a group. */
const CAUSE = /^(?:cause|__cause__|__context__)$/;

/** Whether an "exception" only holds the stack that the SDK attached to a captured message. */
function carriesMessage({ type, value, mechanism }: Exception, message: string): boolean {
  if (type) return mechanism?.synthetic === true && value === message;
  return mechanism?.synthetic === true || !value || value === message;
}

/** Each exception's children, or nothing if the ids do not describe a tree with the root 0. */
function treeOf(values: readonly Exception[]): { root: Exception; children: Map<number, Exception[]> } | undefined {
  const ids = new Set(values.map(({ mechanism }) => mechanism?.exception_id));
  const root = values.find(({ mechanism }) => mechanism?.exception_id === 0);
  if (!root || ids.has(undefined) || ids.size < values.length) return undefined;
  const children = groupBy(
    values.filter((exception) => exception !== root),
    ({ mechanism }) => mechanism?.parent_id ?? -1,
  );
  return [...children.keys()].every((parent) => ids.has(parent)) ? { root, children } : undefined;
}

/** Flattens a tree so that the order, number and nesting of a group's equal members do not count. */
function flattenGroups(values: Exception[], platform: string): Exception[] {
  const tree = treeOf(values);
  if (!tree) return values;
  const childrenOf = ({ mechanism }: Exception) => tree.children.get(mechanism?.exception_id ?? -1) ?? [];
  const membersOf = (exception: Exception) =>
    exception.mechanism?.is_exception_group
      ? childrenOf(exception).filter(({ mechanism }) => !CAUSE.test(mechanism?.source ?? ''))
      : [];
  const leavesOf = (group: Exception): Exception[] =>
    membersOf(group).flatMap((member) => (membersOf(member).length ? leavesOf(member) : [member]));
  const signatures = new Map(
    values.map((link) => [link, variantsOf(link, link.stacktrace?.frames ?? [], platform).app.join('\n')]),
  );

  function flatten(exception: Exception): Exception[] {
    const leaves = leavesOf(exception).map(flatten);
    if (leaves.length === 0) return [...childrenOf(exception).slice(0, 1).flatMap(flatten), exception];
    const distinct = new Map(leaves.map((chain) => [chain.map((link) => signatures.get(link)).join('\n'), chain]));
    const members = [...distinct.keys()].sort().flatMap((signature) => distinct.get(signature) ?? []);
    return distinct.size === 1 ? members : [...members, exception];
  }
  return flatten(tree.root);
}

/** The exceptions that decide an event's issue, oldest cause first. The last one gives the title. */
export function decidingExceptions({ exception, logentry, platform }: SentryEvent): Exception[] {
  const values = exception?.values ?? [];
  if (logentry && values.every((value) => carriesMessage(value, logentry.formatted))) return [];
  return values.some(({ mechanism }) => mechanism?.is_exception_group) ? flattenGroups(values, platform) : values;
}
