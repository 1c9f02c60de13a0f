import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { clientWithToken } from '../../support/api-client.ts';
import { startErrata } from '../../support/errata.ts';
import { CART, crash, framesOf, minify, storedEvent, upload } from './builds.ts';

const TOKEN = `ghp_${'madeUp123'.repeat(4)}`;

let errata, api;
beforeAll(async () => {
  errata = await startErrata();
  api = await clientWithToken(errata);
});
afterAll(() => errata.stop());

test.each([
  ['on', '[Filtered]'],
  ['off', TOKEN],
])('with scrubbing %s, a token in the source of a map is stored as %s', async (scrub, kept) => {
  const [project, debugId, { code, map }] = [await errata.project({ scrub }), randomUUID(), minify()];
  const withToken = JSON.stringify({ ...JSON.parse(map), sourcesContent: [CART.replaceAll('\n', ` // ${TOKEN}\n`)] });
  await upload(api, project, { '~/static/app.js': code, '~/static/app.js.map': withToken }, { debugId });
  const event = await storedEvent(errata, project, crash(code, { debugId }));
  expect(framesOf(event).at(-1).context_line).toBe(`${CART.split('\n')[8]} // ${kept}`);
  expect(JSON.stringify(event).includes(TOKEN)).toBe(scrub === 'off');
});
