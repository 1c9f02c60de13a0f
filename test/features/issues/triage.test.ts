import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { launchBrowser } from '../../support/browser.ts';
import { cleanEnv, startErrata } from '../../support/errata.ts';
import { errorEvent } from '../../support/events.ts';
import { logInPage, PASSWORD } from '../../support/page-client.ts';
import { waitFor } from '../../support/wait.ts';

// One person's first day, in order.
let errata;
let browser;
let page;
beforeAll(async () => {
  [errata, browser] = await Promise.all([startErrata(), launchBrowser()]);
  page = await browser.newPage({
    timezoneId: 'Asia/Tokyo',
    locale: 'en-US',
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  page.setDefaultTimeout(20_000);
  page.on('dialog', (dialog) => dialog.accept());
});
afterAll(() => Promise.all([browser.close(), errata.stop()]));

const button = (name) => page.getByRole('button', { name, exact: true });
const link = (name) => page.getByRole('link', { name, exact: true });
const told = (text) => page.getByRole('status').filter({ hasText: text }).waitFor();
const rows = () => page.locator('li.issue-row');
const crash = (dsn) => promisify(execFile)(process.execPath, ['test/ui/crash.js', dsn], { env: cleanEnv });

async function search(query) {
  await page.getByRole('searchbox').fill(query);
  await Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')]);
}

test('the printed link creates the admin, and the page notices the first event of an SDK', async () => {
  await page.goto(await waitFor(() => /http\S+setup\S+/.exec(errata.web.output())?.[0]));
  await page.getByLabel('Email').fill('ada@example.com');
  await page.getByLabel('Password').fill(PASSWORD);
  await button('Create admin').click();
  await told('Waiting for the first event');
  await crash(await page.locator('.copyable pre').first().textContent());
  await link('RangeError: the order has no lines').waitFor();
});

test('a link asks for a login and then leads on, under another host name too', async () => {
  await page.getByLabel('Account of').click();
  await button('Log out').click();
  await button('Log in').waitFor();
  await page.goto(`http://localhost:${errata.web.port}/issues/default-1`);
  await logInPage(page, 'ada@example.com');
  expect(await page.locator('h1').textContent()).toBe('RangeError: the order has no lines');
});

test('search finds it, and the failing line is open while library frames are folded', async () => {
  await link('Issues').click();
  await search('nothing like it');
  await page.getByText('No issue matches').waitFor();
  await search('no lines');
  await rows().getByRole('link').click();
  expect(await page.locator('.failing').first().innerText()).toContain(
    "throw new RangeError('the order has no lines')",
  );
  expect(await page.locator('.folded .frame').first().isVisible()).toBe(false);
  expect(await page.locator('.event-bar time').textContent()).toContain('GMT+9');
  await button('Copy as Markdown').click();
  await button('Copied').waitFor();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(
    /^\*\*\[DEFAULT-1\].*```\nRangeError.*at totalOf/s,
  );
});

test('once resolved it leaves the list, and comes back marked as regressed', async () => {
  await page.keyboard.press('r');
  await told('Resolved DEFAULT-1');
  await link('Issues').click();
  await page.getByText('No unresolved issues').waitFor();
  await crash(errata.dsn);
  await waitFor(async () => (await errata.query('SELECT FROM issues WHERE regressed_at IS NOT NULL')).length);
  await page.reload();
  expect(await rows().locator('.badge').textContent()).toBe('regressed');
});

test('two issues are selected by keyboard and merged', async () => {
  await errata.store(errorEvent('Other'));
  await page.reload();
  for (const key of 'jxjx') await page.keyboard.press(key);
  await button('Merge').click();
  await told('Merged DEFAULT-2 into DEFAULT-1');
  expect(await rows().locator('.figure').allTextContents()).toEqual(['3', '–']);
});

test('Enter in a field of a menu does what that field says', async () => {
  await page.getByLabel('Select all').check();
  await page.getByLabel('More ways to ignore').click();
  await page.getByLabel('For this many more events').fill('5');
  await page.keyboard.press('Enter');
  await told('Ignored DEFAULT-1');
  expect(await errata.query('SELECT status, ignored_until_count FROM issues')).toEqual([
    { status: 'ignored', ignored_until_count: 8 },
  ]);
});

test('a filter of the list takes effect at once and is in the URL', async () => {
  await page.getByLabel('Status').click();
  await page.getByLabel('Status').selectOption('ignored');
  await page.waitForURL(/status=ignored/);
  expect(await rows().count()).toBe(1);
});

test('a bad setting keeps what was typed; a filter then drops events, and the outcomes say so', async () => {
  await link('Projects').click();
  await link('default').click();
  await link('Settings').click();
  await page.getByLabel('filter-messages').fill('*Noise*\n*Static*');
  await page.getByLabel('filter-ips').fill('nowhere');
  await button('Save settings').click();
  expect(await page.getByRole('alert').textContent()).toContain('filter-ips: "nowhere" is not an IP address');
  await page.getByLabel('filter-ips').fill('');
  await button('Save settings').click();
  await told('saved');
  expect(await errata.query('SELECT settings FROM internal.project_state')).toEqual([
    { settings: { 'filter-messages': ['*Noise*', '*Static*'] } },
  ]);

  await waitFor(async () => {
    await errata.post(JSON.stringify(errorEvent('Noise')), { endpoint: 'store' });
    return (await errata.query("SELECT FROM outcomes WHERE outcome = 'filtered'")).length;
  });
  await link('Overview').click();
  await page.getByRole('row', { name: /^filtered/ }).waitFor();
});
