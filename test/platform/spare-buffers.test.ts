import { expect, test } from 'vitest';
import { withSpareBuffers } from '../../src/platform/base/spare-buffers.ts';

const KIB = 1024;
const borrowOnce = (size) => withSpareBuffers(async (borrow) => borrow(size));

test('a Buffer is lent again once its work is done', async () => {
  const first = await borrowOnce(100 * KIB);
  expect(first.length).toBeGreaterThanOrEqual(100 * KIB);
  expect((await borrowOnce(90 * KIB)) === first).toBe(true);
  expect((await borrowOnce(200 * KIB)).length).toBeGreaterThanOrEqual(200 * KIB);
});

test('no two borrowers share a Buffer', async () => {
  await borrowOnce(300 * KIB);
  const lent = await withSpareBuffers(async (borrow) => [
    borrow(300 * KIB),
    await borrowOnce(300 * KIB),
    borrow(300 * KIB),
    await borrowOnce(300 * KIB),
  ]);
  const [held, returned, heldNext, last] = lent;
  expect(returned === held).toBe(false);
  expect(new Set([held, heldNext, last]).size).toBe(3);
});

test('the Buffers of work that failed are not lent again', async () => {
  let held;
  const failing = withSpareBuffers(async (borrow) => {
    held = borrow(600 * KIB);
    throw new Error('cut off');
  });
  await expect(failing).rejects.toThrow('cut off');
  expect((await borrowOnce(600 * KIB)) === held).toBe(false);
});

test('only so much is kept', async () => {
  const borrowMany = () => withSpareBuffers(async (borrow) => Array.from({ length: 20 }, () => borrow(8 * KIB * KIB)));
  const first = new Set(await borrowMany());
  const kept = (await borrowMany()).filter((buffer) => first.has(buffer));
  expect(kept.length).toBeGreaterThan(0);
  expect(kept.length).toBeLessThanOrEqual(5);
});
