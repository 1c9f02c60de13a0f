import { expect, test } from 'vitest';
import { linesOf } from '../../src/platform/base/lines.ts';

async function collect(chunks, maxLength) {
  const all = [];
  for await (const lines of linesOf(chunks, maxLength)) all.push(...lines);
  return all;
}

test('lines end in LF, CRLF or CR, wherever the text is cut into chunks', async () => {
  const text = 'one\r\n\r\ntwo\rthree\n\nfour';
  for (let cut = 1; cut < text.length; cut++) {
    expect(await collect([text.slice(0, cut), text.slice(cut)])).toEqual(['one', '', 'two', 'three', '', 'four']);
  }
});

test('an endless line is not kept whole, and the next is still read', async () => {
  expect(await collect([...Array(1000).fill('xxxx'), 'x\nnext\n'], 10)).toEqual(['x'.repeat(12), 'next']);
});
