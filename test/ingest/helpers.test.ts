import { expect, onTestFinished, test } from 'vitest';
import { parseSettings } from '../../src/core/settings/project.ts';
import { Helpers } from '../../src/ingest/helpers.ts';
import { Thread } from '../../src/ingest/thread.ts';
import { threadEntry } from '../../src/platform/package.ts';
import { errorEvent } from '../support/events.ts';
import { waitFor } from '../support/wait.ts';

const newThread = () => {
  const thread = new Thread(threadEntry('ingest/screen-thread'), [threadEntry('features/events/kind')]);
  onTestFinished(() => thread.end());
  return thread;
};

function request(settingsId, typed, event = errorEvent('Busy', { extra: { pin: 'abcd' } })) {
  const payload = Buffer.from(JSON.stringify(event));
  const items = [{ type: 'event', pieces: [payload], size: payload.length }];
  return [{ endpoint: 'envelope', items, settings: parseSettings(typed), receivedAt: Date.now() }, settingsId];
}

test('a helper starts while the main thread is busy, and rests when it is not', async () => {
  const helpers = new Helpers(newThread, 1);
  const find = () => helpers.find(() => request(0, {}));
  const compute = () => {
    for (const until = performance.now() + 200; performance.now() < until; );
  };
  expect(await waitFor(() => compute() ?? find())).toBeInstanceOf(Thread);
  await waitFor(() => find() === undefined);
});

test('a thread answers many requests in order, each by its own settings', async () => {
  const thread = newThread();
  const asked = [0, 1, 0, 1].map((id) => thread.ask(request(id, id ? { 'scrub-words': ['pin'] } : {})));
  const pins = (await Promise.all(asked)).map(({ items }) => /"pin":"(.*?)"/.exec(Buffer.from(items[0].item.fills))[1]);
  expect(pins).toEqual(['abcd', '[Filtered]', 'abcd', '[Filtered]']);
});

test('a thread that dies fails its requests, and the next one starts another', async () => {
  const thread = newThread();
  const results = await Promise.allSettled([thread.ask([]), thread.ask(request(0, {}))]);
  expect(results.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
  expect((await thread.ask(request(0, {}))).items).toHaveLength(1);
});
