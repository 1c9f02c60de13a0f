import { once } from 'node:events';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { clientWithToken } from '../../support/api-client.ts';
import { launchBrowser } from '../../support/browser.ts';
import { startErrata } from '../../support/errata.ts';
import { remove, temporaryDirectory } from '../../support/postgres.ts';
import { waitFor } from '../../support/wait.ts';
import { runProgram } from '../releases/sentry-cli.ts';

const MAIN = `import * as Sentry from '@sentry/browser';
import { checkout } from './cart.ts';

Sentry.init({ dsn: DSN });
document.querySelector('button').addEventListener('click', function onPay() {
  checkout({ prices: [5] });
});
`;
const CART = `function applyDiscount(cart: any): number {
  return cart.prices[0] * cart.coupon.rate;
}

export function checkout(cart: object): void {
  document.title = String(applyDiscount(cart));
}
`;

let errata, api, directory, browser, site;
beforeAll(async () => {
  [errata, directory, browser] = await Promise.all([startErrata(), temporaryDirectory(), launchBrowser()]);
  api = await clientWithToken(errata);
  site = createServer(async ({ url }, response) => {
    if (url.endsWith('.js')) return response.end(await readFile(join(directory, url)));
    response.setHeader('Content-Type', 'text/html').end('<button>Pay</button><script src="main.js"></script>');
  });
  await once(site.listen(0, '127.0.0.1'), 'listening');
  await mkdir(join(directory, 'src'));
  await writeFile(join(directory, 'src/main.js'), MAIN);
});
afterAll(async () => {
  await browser.close();
  site.close();
  await Promise.all([errata.stop(), remove(directory)]);
});

/** Builds and uploads a release, clicks its button, and resolves to the event as the API shows it. */
async function shipAndClick(release, cart) {
  await writeFile(join(directory, 'src/cart.ts'), cart);
  const env = { SENTRY_URL: errata.url, SENTRY_AUTH_TOKEN: api.token, SENTRY_ORG: 'acme', SENTRY_PROJECT: 'default' };
  const script = fileURLToPath(new URL('build-app.js', import.meta.url));
  await runProgram([process.execPath, script, release, errata.dsn], directory, env);
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${site.address().port}/${release}/`);
  await page.click('button');
  const [{ event_id }] = await waitFor(async () => {
    const rows = await errata.query('SELECT event_id FROM events WHERE release = $1', [release]);
    return rows.length > 0 && rows;
  });
  const event = await api.read(`/projects/default/default/events/${event_id}/`);
  const { stacktrace, rawStacktrace } = event.entries.find(({ type }) => type === 'exception').data.values[0];
  return {
    event,
    own: stacktrace.frames.filter((frame) => frame.inApp),
    minified: rawStacktrace.frames.at(-1).function,
  };
}

test("a build uploaded by Sentry's plugin is readable, and the next build's error joins its issue", async () => {
  const first = await shipAndClick('v1', CART);
  expect(first.own.map((frame) => [frame.filename, frame.function, frame.lineNo])).toEqual([
    ['src/main.js', 'onPay', 6],
    ['src/cart.ts', 'checkout', 6],
    ['src/cart.ts', 'applyDiscount', 2],
  ]);
  expect(first.own.at(-1).context).toContainEqual([2, '  return cart.prices[0] * cart.coupon.rate;']);
  expect(first.event.errors).toEqual([]);

  const helpers = Array.from(
    { length: 80 },
    (_, n) => `function h${n}() { return ${n}; }\nwindow.h${n} = [h${n}, h${n}, h${n}];\n`,
  );
  const second = await shipAndClick('v2', helpers.join('') + CART);
  expect(second.minified).not.toBe(first.minified);
  expect(second.own.at(-1)).toMatchObject({ function: 'applyDiscount', lineNo: 162 });
  expect(await api.read('/projects/default/default/issues/')).toMatchObject([{ count: '2' }]);
  expect((await api.read('/organizations/default/releases/v2/')).dateReleased).toEqual(expect.any(String));
}, 120_000);
