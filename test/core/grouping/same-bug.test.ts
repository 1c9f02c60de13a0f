import { expect, test } from 'vitest';
import { at, crash, inClass, logged, raised, shareIssue, thrown } from './events.ts';

// The values differ in every pair of stacks, so only the frames can bring the two together.
const sameStack = (platform, first, second) =>
  shareIssue(crash(platform, first, { value: 'for ann' }), crash(platform, second, { value: 'for ben' }));
const repeat = (frames, times) => Array.from({ length: times }, () => frames).flat();

test.each([
  ['node', '/srv/blue/cart.js', '/opt/releases/20270101/cart.js'],
  ['node', '/srv/blue/index.js', 'file:///srv/green/index.js'],
  ['node', 'C:\\apps\\shop\\cart.js', '/srv/shop/cart.js'],
  ['ruby', 'releases/1/lib/cart.rb', 'releases/2/lib/cart.rb'],
  ['php', '/views/0a1b2c3d4e5f60718293.php', '/views/ffee00112233445566aa.php'],
  ['javascript', 'https://a.test/main.3f2a9c1b.chunk.js', 'https://b.test/main.deadbeef.chunk.js'],
  ['javascript', 'https://a.test/assets/index-BxYz_a-Q.js', 'https://a.test/assets/index-kQpwErty.js'],
  ['javascript', 'https://a.test/chunk-5FZQK2LM.js', 'https://a.test/chunk-ABCDWXYZ.js'],
  [
    'javascript',
    'app:///_next/static/chunks/412-0a1b2c3d4e5f6071.js',
    'app:///_next/static/chunks/97-ffee001122334455.js',
  ],
  ['javascript', 'https://a.test/1.0.0/index.js?v=1', 'https://a.test/1.1.0/index.js?v=2#x'],
  ['javascript', 'https://a.test/index.js', 'https://b.test/index.js'],
  ['javascript', 'https://a.test/users/ann', 'https://a.test/users/ben'],
])('%s: %s is %s', (platform, first, second) => {
  expect(sameStack(platform, [at(first, 'total')], [at(second, 'total')])).toBe(true);
});

test.each([
  ['node', 'Object.?', 'Object.<anonymous>'],
  ['node', 'Timeout.tick [as _onTimeout]', 'tick'],
  ['node', 'async Cart.total', 'total'],
  ['node', 'new Cart', 'Cart'],
  ['javascript', 'promise callback*load/total', 'total$1'],
  ['java', 'lambda$total$0', 'lambda$total$12'],
  ['java', 'total$lambda$3', 'total$lambda-4'],
  ['csharp', '<Total>b__4_0', '<Total>b__11_2'],
  ['csharp', '<Total>g__Sum|3_0(int a)', '<Total>g__Sum|5_1'],
  ['go', '(*Cart).Total.func1', '(*Cart).Total.func3.2'],
  ['ruby', 'block (2 levels) in total', 'block in Shop::Cart#total'],
  ['ruby', 'total', 'Cart.total'],
  ['ruby', '_app_views_cart_html_erb___4411_220', '_app_views_cart_html_erb__90817_3140'],
  ['php', 'class@anonymous/srv/1/Cart.php:9$0::total', 'class@anonymous/srv/2/Cart.php:14$a::total'],
  ['php', 'Shop\\{closure}', '{closure:/srv/2/Cart.php:14}'],
  ['native', 'cart::total::h0123456789abcdef', 'cart::total::hfedcba9876543210'],
])('%s: the function %s is %s', (platform, first, second) => {
  const stack = (name) => [at('cart', name), at('price', 'round')];
  expect(sameStack(platform, stack(first), stack(second))).toBe(true);
});

test.each([
  ['java', 'shop.Cart$$EnhancerBySpringCGLIB$$1a2b', 'shop.Cart$$SpringCGLIB$$0'],
  ['java', 'shop.Cart$$Lambda$14/0x0008', 'shop.Cart$$ExternalSyntheticLambda2'],
  ['java', 'shop.Cart$HibernateProxy$aBcD', 'shop.Cart$HibernateProxy$xYzW'],
  ['java', 'shop.Cart$total$1', 'shop.Cart$total$2'],
  ['java', 'shop.$Proxy12', 'shop.$Proxy140'],
  ['java', 'shop.core$fn__101', 'shop.core$fn__2077'],
  ['csharp', 'Shop.Cart+<>c__DisplayClass4_0', 'Shop.Cart+<>c__DisplayClass9_1'],
  ['csharp', 'Shop.Cart+<Total>d__4', 'Shop.Cart+<Total>d__17'],
  ['node', 'releases.20270101.lib:cart', 'releases.20270202.lib:cart'],
])('%s: the module %s is %s', (platform, first, second) => {
  const stack = (module) => [at('cart', 'invoke', { module }), inClass('shop.Price', 'round')];
  expect(sameStack(platform, stack(first), stack(second))).toBe(true);
});

const [main, left, right, leaf] = ['main', 'left', 'right', 'leaf'].map((name) => at('/app/tree.js', name));
const mapped = (name) =>
  at('src/cart.ts', name, { context_line: 'throw problem;', data: { sourcemap: `${name}.map` } });
const minified = [
  at('https://a.test/a.js', 'n', { lineno: 1, colno: 40 }),
  at('https://a.test/a.js', 't', { lineno: 1, colno: 9 }),
];

test.each([
  ['line numbers', [{ ...leaf, lineno: 3 }], [{ ...leaf, lineno: 30 }]],
  ['indentation', [{ ...leaf, context_line: 'a  = b;' }], [{ ...leaf, context_line: '\t\ta =\tb;' }]],
  ['library frames', [at('/node_modules/a/a.js', 'old'), leaf], [at('/node_modules/a/b.js', 'young'), leaf]],
  ['SDK frames', [at('/node_modules/@sentry/core/a.js', 'wrap', { in_app: true }), leaf], [leaf]],
  ['recursion depth', [main, left, leaf], [main, ...repeat([left], 9), leaf]],
  ['mutual recursion', [main, left, right, leaf], [main, ...repeat([left, right], 7), leaf]],
  [
    'the side a recursion ends on',
    [main, ...repeat([left, right], 3), leaf],
    [main, ...repeat([left, right], 5), left, leaf],
  ],
  ['a frame limit', [main, ...repeat([left, right], 3), leaf], [right, ...repeat([left, right], 4), leaf]],
  ['minified names behind a source map', [mapped('t')], [mapped('Xe')]],
  ['values thrown at one spot of a minified build', minified, minified],
])('a stack is the same whatever its %s', (_, first, second) => {
  expect(sameStack('node', first, second)).toBe(true);
});

const synthetic = (value, frames, type) => thrown(frames, { type, value, mechanism: { synthetic: true } });
const overflow = (frames) => crash('node', frames, { type: 'RangeError', value: 'Maximum call stack size exceeded' });
const groupOf = (...types) =>
  raised(
    'python',
    ...types.map((type, n) => thrown([leaf], { type, mechanism: { exception_id: n + 1, parent_id: 0 } })),
    thrown([main], { type: 'ExceptionGroup', mechanism: { exception_id: 0, is_exception_group: true } }),
  );
const csp = (effective_directive, blocked_uri) => ({ csp: { effective_directive, blocked_uri } });

test.each([
  [
    'an overflow, wherever it strikes',
    overflow(repeat([left, right], 5)),
    overflow([...repeat([right, left], 4), leaf]),
  ],
  ['a template', logged('Hi ann', 'Hi %s'), logged('Hi ben', 'Hi %s')],
  ['a message with a stack', logged('Slow'), logged('Slow', undefined, { stacktrace: { frames: [leaf] } })],
  [
    'a message with a thread',
    logged('Slow'),
    logged('Slow', undefined, { threads: { values: [{ stacktrace: { frames: [leaf] } }] } }),
  ],
  [
    'a message with a synthetic exception',
    logged('Slow'),
    logged('Slow', undefined, raised('node', synthetic('Slow', [leaf]))),
  ],
  [
    'a logged exception',
    logged('One', undefined, crash('node', [leaf])),
    logged('Two', undefined, crash('node', [leaf])),
  ],
  ['a stack beside its exception', crash('node', [leaf]), { ...crash('node', []), stacktrace: { frames: [leaf] } }],
  [
    'a thrown object, in the words of two SDKs',
    raised('node', synthetic('Non-Error exception captured with keys: a', [leaf], 'Error')),
    raised('node', synthetic('Object captured as exception with keys: a', [leaf], 'Error')),
  ],
  ['an exception group in any order', groupOf('A', 'B', 'A'), groupOf('B', 'A')],
  ['an exception group of one kind', groupOf('A', 'A'), crash('python', [leaf], { type: 'A' })],
  ['a blocked host', csp('script-src', 'https://x.test/a.js'), csp('script-src-elem', 'https://x.test/b.js')],
  ['a fingerprint', logged('One', undefined, { fingerprint: ['x'] }), { ...crash('go', [leaf]), fingerprint: ['x'] }],
  ['the default fingerprint', logged('One', undefined, { fingerprint: ['{{default}}'] }), logged('One')],
])('one issue for %s', (_, first, second) => {
  expect(shareIssue(first, second)).toBe(true);
});

test('a Rust stack stays the same under another compiler and C library', () => {
  const own = at('/build/src/main.rs', 'shop::find_order', { in_app: true });
  const unplaced = (name) => ({ function: name, in_app: true });
  const first = [
    at('./csu/../csu/libc-start.c', '__libc_start_main_impl', { in_app: true }),
    at('/rustc/5980761/library/std/src/rt.rs', 'std::rt::lang_start'),
    unplaced('at /rustc/5980761/library/std/src/panic.rs:359:14'),
    own,
  ];
  const second = [unplaced('__libc_start_main'), unplaced('at /rustc/4d91de4/library/std/src/panic.rs:358:14'), own];
  expect(sameStack('native', first, second)).toBe(true);
});
