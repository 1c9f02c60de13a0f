import { expect, test } from 'vitest';
import { checkAddress } from '../../../src/features/alerts/addresses.ts';
import { parseRule } from '../../../src/features/alerts/rule.ts';
import { findTriggers } from '../../../src/features/alerts/triggers.ts';
import { readConfig } from '../../../src/platform/config.ts';

const WEBHOOK = { channel: 'webhook', target: 'https://example.com/hook' };

test.each(
  '127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 :: ::1 fe80::1 fd00::1 ::ffff:10.0.0.1 ::a00:1 64:ff9b::a00:1 2002:a00:1::'.split(
    ' ',
  ),
)('%s is not public', (address) => {
  expect(() => checkAddress(address, ['192.0.2.0/24'])).toThrow('ERRATA_ALERT_ALLOW');
});

test.each([
  ['93.184.215.14', []],
  ['172.32.0.1', []],
  ['2606:4700::1', []],
  ['10.1.2.3', ['::1', '10.0.0.0/8']],
  ['::ffff:10.1.2.3', ['10.1.2.3']],
  ['fd00::1', ['fd00:0::1']],
])('%s may be reached with %j allowed', (address, allowed) => {
  expect(() => checkAddress(address, allowed)).not.toThrow();
});

test.each([
  [{ channel: 'pager' }, 'channel: "pager" is not one of'],
  [{ target: 'example.com/hook' }, 'target: write it like'],
  [{ target: 'http://0x7f.1/' }, '127.0.0.1 is not a public address'],
  [{ target: 'http://[::1]/' }, '::1 is not a public address'],
  [{ on: 'new,often' }, 'on: "often"'],
  [{ spike: '0/5m' }, 'spike: "0/5m"'],
  [{ level: 'bad' }, 'level: "bad"'],
  [{ channel: 'email', target: 'ops' }, '"ops" is not an address'],
  [{ channel: 'email', target: 'a@example.com\r\nBcc: b@example.com' }, 'one line'],
  [{ channel: 'email', target: 'a@example.com' }, 'ERRATA_SMTP_URL'],
])('%j is refused', (typed, complaint) => {
  expect(() => parseRule({ ...WEBHOOK, ...typed }, readConfig({}))).toThrow(complaint);
});

test('a spike is counted in a sliding window, and reported again only after a calm one', () => {
  const rule = parseRule({ ...WEBHOOK, on: 'spike', spike: '3/1m' }, readConfig({}));
  const watch = {};
  const spikesAt = (second) => {
    const timestamp = Date.UTC(2027, 0, 1) + second * 1000;
    return findTriggers(rule, watch, [{ level: 'error', timestamp, receivedAt: timestamp }]).length > 0;
  };
  expect([0, 50, 70, 100, 120, 140, 160, 180, 400, 401, 402, 403].filter(spikesAt)).toEqual([100, 402]);
});
