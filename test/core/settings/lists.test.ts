import { expect, test } from 'vitest';
import { originAllowed } from '../../../src/core/protocol/origins.ts';
import { checkSetting, parseSettings, SETTINGS, shownWords } from '../../../src/core/settings/project.ts';

const saved = (name, text) => parseSettings({ [name]: checkSetting(SETTINGS[name], text.split('\n')) })[name];

test.each([
  'phone, address',
  'phone,address,',
  'phone; address',
  'phone\taddress',
  'phone,\naddress',
  '"phone" "address"',
  "'phone', 'address'",
  '“phone”, “address”',
  '"phone, address"',
  '["phone", "address"]',
  '- phone\n\n- address',
])('%j is two words, newly typed or stored by 0.1.0', (text) => {
  for (const name of ['scrub-words', 'safe-fields', 'query-tags', 'in-app-include']) {
    const stored = { [name]: text.split('\n') };
    expect(saved(name, text)).toEqual(['phone', 'address']);
    expect(parseSettings(stored)[name]).toEqual(['phone', 'address']);
    expect(shownWords(SETTINGS[name], stored[name])).toEqual(['phone', 'address']);
  }
});

test.each([
  ['scrub-words', 'tax id, phone', ['tax id', 'phone']],
  ['scrub-words', 'tax id\nphone', ['tax id', 'phone']],
  ['scrub-words', '"tax id"', ['tax id']],
  ['safe-fields', 'user[token]', ['user[token]']],
  ['filter-ips', '10.0.0.0/8, ::1 192.0.2.1', ['10.0.0.0/8', '::1', '192.0.2.1']],
  ['allowed-origins', '[::1]:3000 chrome-extension:// .a.test', ['[::1]:3000', 'chrome-extension://', '*.a.test']],
  ['filter-csp-sources', "a.test/ads/ 'inline';", ['a.test/ads/', 'inline']],
  ['in-app-include', 'com.shop.* org.shop, C:\\My Shop\\', ['com.shop.', 'org.shop', 'C:\\My Shop\\']],
  ['filter-releases', '1.*, 2.*\n3,1', ['1.*', '2.*', '3,1']],
  ['filter-messages', 'Sorry, try again*\n"a" is no "b"\n"*"', ['Sorry, try again*', '"a" is no "b"', '"*"']],
  ['filter-messages', `'*Resize*', "Sorry, no*"`, ['*Resize*', 'Sorry, no*']],
])('%s reads %j', (name, text, entries) => {
  expect(saved(name, text)).toEqual(entries);
});

test.each([
  'a.test, https://b.test:8443',
  'https://a.test/ https://b.test:8443/',
  '"https://A.test/shop?page=1";"b.test"',
])('the origins %j let their browsers in, and no others', (text) => {
  const allowed = saved('allowed-origins', text);
  const origins = ['https://a.test', 'https://b.test:8443', 'https://c.test'];
  expect(origins.map((origin) => originAllowed(origin, allowed))).toEqual([true, true, false]);
});

test.each([
  ['scrub-words', 'phone address', 'Write phone, address for several, or "phone address" for one'],
  ['scrub-words', '*', 'no letter or digit'],
  ['scrub-words', ', ,', 'no value'],
  ['scrub-words', 't\ufffdl\ufffdphone', 'UTF-8'],
  ['scrub-words', 'a,'.repeat(501), 'at most 500'],
  ['safe-fields', '*_token', 'exact names'],
  ['allowed-origins', 'a.test, *a.test', '"*a.test" is not a site'],
  ['allowed-origins', 'https:/a.test', 'is not a site'],
  ['allowed-origins', 'https//a.test', 'is not a site'],
  ['filter-ips', '10.0.1', 'is not an IP address'],
])('%s names what is wrong with %j, and still reads it if it was stored', (name, text, cause) => {
  expect(() => saved(name, text)).toThrow(cause);
  expect(parseSettings({ [name]: [text] })[name]).toBeInstanceOf(Array);
});

test('no stored list stops a project from loading', () => {
  const lines = ['', '"', "'a", '[', '[]', ',', '\\', '://', '(', '*'];
  for (const name of Object.keys(SETTINGS).filter((each) => SETTINGS[each].syntax)) {
    expect(parseSettings({ [name]: lines })[name]).not.toContain('');
  }
});
