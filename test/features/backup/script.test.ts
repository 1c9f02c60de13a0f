import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { readScript } from '../../../src/features/backup/script.ts';

const ROWS = '1\t\\\\.\nCOPY public.fake (a) FROM stdin;\n\n2\tü\\n\\\\.\n';
const SCRIPT = Buffer.from(`SET transaction_timeout = 0;
COPY public.empty (a) FROM stdin;
\\.
COPY "my schema".unread  FROM stdin;
${ROWS}\\.

COPY public.issues (id, "odd, ""name""") FROM stdin;
${ROWS}\\.
SELECT pg_catalog.setval('internal.project_ids', 9007199254740993, false);
`);

async function read(script, size) {
  async function* chunks() {
    for (let start = 0; start < script.length; start += size) yield script.subarray(start, start + size);
  }
  const items = [];
  for await (const { rows, ...item } of readScript(chunks())) {
    items.push(item.table?.startsWith('public.') ? { ...item, rows: await text(rows) } : item);
  }
  return items;
}

test('a dump reads the same wherever it is cut into chunks', async () => {
  for (let size = 1; size <= SCRIPT.length; size++) {
    expect(await read(SCRIPT, size)).toEqual([
      { table: 'public.empty', columns: ['a'], rows: '' },
      { table: '"my schema".unread', columns: [] },
      { table: 'public.issues', columns: ['id', '"odd, ""name"""'], rows: ROWS },
      { sequence: 'internal.project_ids', value: '9007199254740993', isCalled: false },
    ]);
  }
});

test('a dump that ends within a table is refused', async () => {
  await expect(read(SCRIPT.subarray(0, -85), 64)).rejects.toThrow('ends in the middle of a table');
});
