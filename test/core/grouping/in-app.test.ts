import { expect, test } from 'vitest';
import { at, crash, inClass, marked } from './events.ts';

const marks = (platform, frames, prefixes) =>
  marked(crash(platform, frames), prefixes).exception.values[0].stacktrace.frames.map((frame) => frame.in_app);

test.each([
  ['node', at('/app/node_modules/pg/index.js')],
  ['node', at('node:events')],
  ['javascript', at('https://cdn.jsdelivr.net/npm/vue.js')],
  ['javascript', at('https://a.test/js/chunk-vendors.0a1b2c3d.js')],
  ['javascript', at('chrome-extension://abc/content.js')],
  ['python', at('/venv/lib/python3.12/site-packages/flask/app.py')],
  ['python', at('/usr/lib/python3.12/json/decoder.py')],
  ['ruby', at('/usr/local/bundle/gems/rack-3.0.0/lib/rack.rb')],
  ['php', at('/srv/vendor/laravel/Router.php')],
  ['go', at('/root/go/pkg/mod/github.com/lib/pq/conn.go')],
  ['java', inClass('org.springframework.web.Servlet')],
  ['csharp', inClass('System.Linq.Enumerable')],
  ['cocoa', { package: '/usr/lib/libobjc.dylib' }],
])('%s: %j is a library, whatever the SDK says', (platform, frame) => {
  expect(marks(platform, [{ ...frame, in_app: true }])).toEqual([false]);
});

test("an unmarked frame is the app's, unless the SDK marked others", () => {
  expect(marks('go', [at('a.go'), at('b.go', 'b', { in_app: false })])).toEqual([true, false]);
  expect(marks('go', [at('a.go'), at('b.go', 'b', { in_app: true })])).toEqual([false, true]);
});

test('a mapped frame is judged by its source file', () => {
  const mapped = (filename, in_app) => ({
    filename,
    abs_path: 'https://a.test/vendor.js',
    in_app,
    data: { sourcemap: 'm' },
  });
  expect(marks('javascript', [mapped('src/a.ts', false), mapped('../node_modules/b/b.js', true)])).toEqual([
    true,
    false,
  ]);
});

test('the longest prefix of a module or path wins', () => {
  const frames = [
    inClass('org.apache.mine.A'),
    inClass('org.apache.mine.util.B'),
    at('/srv/gen/C.java'),
    at('/srv/D.java'),
  ];
  const prefixes = { include: ['org.apache.mine'], exclude: ['org.', 'org.apache.mine.util', '/srv/gen/'] };
  expect(marks('java', frames, prefixes)).toEqual([true, false, false, true]);
});
