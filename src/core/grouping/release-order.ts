const VERSION = /^v?(\d+(?:\.\d+){1,3})(?:-([\da-z-]+(?:\.[\da-z-]+)*))?(?:\+[\w.-]+)?$/i;
const NUMBER = /^\d+$/;

interface Version {
  package: string;
  numbers: string[];
  prerelease: string[];
}

/** A lone number is no version: it could be a commit's hash or a date. */
function parseVersion(release: string): Version | undefined {
  const at = release.lastIndexOf('@');
  const [, numbers, prerelease] = VERSION.exec(release.slice(at + 1)) ?? [];
  if (!numbers) return undefined;
  return {
    package: release.slice(0, Math.max(at, 0)),
    numbers: [...numbers.split('.'), '0', '0'].slice(0, 4),
    prerelease: prerelease?.split('.') ?? [],
  };
}

function compare<Value extends string | bigint>(a: Value, b: Value): number {
  return Number(a > b) - Number(a < b);
}

/** Numbers compare by value and come before words. */
function compareIdentifiers(a: string, b: string): number {
  const [aIsNumber, bIsNumber] = [NUMBER.test(a), NUMBER.test(b)];
  if (aIsNumber && bIsNumber) return compare(BigInt(a), BigInt(b));
  return Number(bIsNumber) - Number(aIsNumber) || compare(a, b);
}

function compareLists(a: string[], b: string[]): number {
  for (const [index, identifier] of a.entries()) {
    const other = b[index];
    const order = other === undefined ? 1 : compareIdentifiers(identifier, other);
    if (order) return order;
  }
  return Math.sign(a.length - b.length);
}

/** The semver order of two releases, as -1, 0 or 1. Undefined unless both are versions of the same package. */
export function compareVersions(a: string, b: string): number | undefined {
  const [first, second] = [parseVersion(a), parseVersion(b)];
  if (!first || !second || first.package !== second.package) return undefined;
  return (
    compareLists(first.numbers, second.numbers) ||
    Number(first.prerelease.length === 0) - Number(second.prerelease.length === 0) ||
    compareLists(first.prerelease, second.prerelease)
  );
}
