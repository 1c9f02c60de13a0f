import { expect, test } from 'vitest';
import { findFunctions, functionAt } from '../../../src/features/symbols/source-maps/functions.ts';

test.each([
  ['a.js', 'function outer() { function inner() {} HERE }', 'outer'],
  ['a.js', 'export default async function* () { HERE }', '<anonymous>'],
  ['a.js', 'exports.load = function () { HERE }', 'load'],
  ['a.js', 'const api = { "get-all": () => HERE, other() {} }', 'get-all'],
  ['a.js', 'const api = { get size() { HERE } }', 'size'],
  ['a.js', 'const api = { [key]() { HERE } }', '<anonymous>'],
  ['a.js', 'class A { constructor() { HERE } }', 'new A'],
  ['a.js', 'const A = class { #hide = () => HERE }', 'A.#hide'],
  ['a.js', 'class A { run() { const step = () => HERE } }', 'step'],
  ['a.js', 'function f(done = () => HERE) {}', 'done'],
  ['a.js', 'function f() {} await HERE', undefined],
  ['a.jsx', 'const List = ({ a }: Props) => <ul>{HERE}</ul>', 'List'],
  ['a.ts', '@Component({}) class A { run(@Inject() a: B) { return <C>HERE } }', 'A.run'],
  ['a.tsx?raw', 'function Page<T,>(a: T) { return <p>{HERE}</p> }', 'Page'],
])('%s: %s', (path, code, name) => {
  expect(functionAt(findFunctions(code, path), { line: 1, column: code.indexOf('HERE') })).toBe(name);
});

test.each([
  ['a.vue', '<script>run()</script>'],
  ['a.js', 'function ( {'],
  ['deep.js', '('.repeat(100_000)],
])('%s is not read as a script', (path, code) => {
  expect(findFunctions(code, path)).toBeUndefined();
});
