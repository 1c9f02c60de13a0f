import { expect, test } from 'vitest';
import { at, crash, inClass, logged, raised, shareIssue, thrown } from './events.ts';

const [main, other, wrap, leaf] = ['main', 'other', 'wrap', 'leaf'].map((name) => at('/app/jobs.js', name));
const library = at('/app/node_modules/pg/parser.js', 'parseError');
const bundle = (name, colno) => at('https://a.test/app.js', name, { lineno: 1, colno });
const onLine = (frame, lineno) => ({ ...frame, lineno });

test.each([
  ['no frames', 'node', []],
  ['only runtime frames', 'node', [at('node:net', 'afterConnect'), at('node:events', 'emit')]],
  ['only SDK frames', 'python', [inClass('sentry_sdk.client', 'capture')]],
  ['only npm packages', 'node', [onLine(library, 4), onLine(at('/node_modules/pg/a.js', 'read'), 9)]],
  ['one minified frame', 'javascript', [bundle('t', 40)]],
  ['one anonymous frame', 'javascript', [bundle('?', 40)]],
  ['one anonymous frame above a library', 'node', [at('/app/a.js', '<anonymous>'), library]],
  ['one closure', 'go', [inClass('main', 'main.func1')]],
])('the value tells errors apart that have %s', (_, platform, frames) => {
  const failure = (value) => crash(platform, frames, { value });
  expect(shareIssue(failure('disk 1 is full'), failure('user 1 is unknown'))).toBe(false);
  expect(shareIssue(failure('disk 1 is full'), failure('disk 22 is full'))).toBe(true);
});

test.each([
  ['function', [main], [other]],
  ['caller', [main, leaf], [other, leaf]],
  ['file', [at('/app/users.js', 'save')], [at('/app/orders.js', 'save')]],
  ['word that is as long as a hash', [at('/app/user-settings.js', 'save')], [at('/app/user-invoices.js', 'save')]],
  ['route', [at('/app/users/route.js', 'POST')], [at('/app/orders/route.js', 'POST')]],
  ['module', [{ ...leaf, module: 'users:jobs' }], [{ ...leaf, module: 'orders:jobs' }]],
  ['source line', [{ ...leaf, context_line: 'a.b();' }], [{ ...leaf, context_line: 'c.d();' }]],
  ['step between two decorators', [wrap, main, wrap, leaf], [wrap, other, wrap, leaf]],
  ['step between three decorators', [wrap, main, wrap, wrap, leaf], [wrap, other, wrap, wrap, leaf]],
  [
    'caller of overloads',
    [main, ...[1, 2, 3].map((n) => onLine(leaf, n))],
    [other, ...[1, 2, 3].map((n) => onLine(leaf, n))],
  ],
  ['caller of a recursive library', [main, ...Array(6).fill(library)], [other, ...Array(6).fill(library)]],
  ['exit from a recursion', [wrap, wrap, wrap, leaf], [wrap, wrap, wrap, other]],
])('stacks differ by their %s', (_, first, second) => {
  expect(shareIssue(crash('node', first), crash('node', second))).toBe(false);
});

const nonError = (value, frame) => crash('node', [frame], { type: 'Error', value, mechanism: { synthetic: true } });
const wrapped = (type) => raised('node', thrown([leaf], { type }), thrown([main]));
const reported = (value) => ({
  ...crash('ruby', [], { value }),
  threads: { values: [{ current: true, stacktrace: { frames: [leaf] } }] },
});
const salted = (salt, frame) => ({ ...crash('node', [frame]), fingerprint: ['{{ default }}', salt] });

test.each([
  ['type', crash('node', [leaf], { type: 'A' }), crash('node', [leaf], { type: 'B' })],
  ['thrown value', nonError('closed', leaf), nonError('refused', leaf)],
  ['place of capture', nonError('closed', leaf), nonError('closed', main)],
  ['cause', wrapped('A'), wrapped('B')],
  ['value, under the stack of the reporter', reported('closed'), reported('refused')],
  [
    'value and column in a minified build',
    crash('javascript', [bundle('n', 5), bundle('t', 40)], { value: 'closed' }),
    crash('javascript', [bundle('n', 5), bundle('t', 90)], { value: 'refused' }),
  ],
  ['text, under a template of slots alone', logged('Disk full', '%s'), logged('No user', '%s')],
  ['fingerprint boundaries', { fingerprint: ['ab', 'c'] }, { fingerprint: ['a', 'bc'] }],
  ['salt', salted('a', leaf), salted('b', leaf)],
  ['stack, under one salt', salted('a', leaf), salted('a', main)],
])('events differ by their %s', (_, first, second) => {
  expect(shareIssue(first, second)).toBe(false);
});

test('a Python view is told apart by its web framework, but not by the frames of that framework', () => {
  const view = at('/srv/shop/views.py', 'order', { module: 'shop.views' });
  const calledBy = (module, name) => crash('python', [at('/venv/site-packages/web.py', name, { module }), view]);
  const flask = calledBy('flask.app', 'dispatch_request');
  expect(shareIssue(flask, calledBy('django.core.handlers.base', '_get_response'))).toBe(false);
  expect(shareIssue(flask, calledBy('flask.sansio.app', 'dispatch'))).toBe(true);
});
