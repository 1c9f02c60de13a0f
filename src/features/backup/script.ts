// Reads the rows and the sequences' values from the SQL that pg_dump writes, and runs none of it.
import { UserError } from '../../platform/base/errors.ts';

/** Names are as pg_dump writes them: with their schema, and quoted where that is needed. */
export type DumpItem =
  | { table: string; columns: string[]; rows: AsyncIterable<Buffer> }
  | { sequence: string; value: string; isCalled: boolean };

const NAME = '(?:"[^"]*"|[^\\s",()])+';
const COPY = new RegExp(`^COPY (${NAME}) +(?:\\((.*)\\) )?FROM stdin;$`);
const SETVAL = /^SELECT pg_catalog\.setval\('(\w+\.\w+)', (-?\d+), (true|false)\);$/;
/** COPY doubles every backslash in a value, so no row looks like this line. */
const END_OF_ROWS = Buffer.from('\\.\n');

/** The same bytes, in blocks that end where a line ends. */
async function* wholeLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer, void> {
  const partial: Buffer[] = [];
  for await (const chunk of chunks) {
    const end = chunk.lastIndexOf('\n') + 1;
    if (end > 0) yield Buffer.concat([...partial.splice(0), chunk.subarray(0, end)]);
    partial.push(chunk.subarray(end));
  }
}

/** A table's rows can be read only until the next item is asked for. What is in `publicSchema` moves to `public`. */
export async function* readScript(script: AsyncIterable<Buffer>, publicSchema = 'public'): AsyncIterable<DumpItem> {
  const inPublic = (name: string): string =>
    name.startsWith(`${publicSchema}.`) ? `public${name.slice(publicSchema.length)}` : name;
  const blocks = wholeLines(script);
  let block: Buffer = Buffer.alloc(0);
  let isInRows = false;

  async function hasMore(): Promise<boolean> {
    if (block.length === 0) block = (await blocks.next()).value ?? block;
    return block.length > 0;
  }
  function take(length: number): Buffer {
    const taken = block.subarray(0, length);
    block = block.subarray(length);
    return taken;
  }
  async function* rows(): AsyncIterable<Buffer> {
    while (isInRows) {
      if (!(await hasMore())) throw new UserError("The backup's database ends in the middle of a table");
      isInRows = !END_OF_ROWS.equals(block.subarray(0, END_OF_ROWS.length));
      if (isInRows) yield take(block.indexOf(`\n${END_OF_ROWS}`) + 1 || block.length);
    }
  }

  try {
    while (await hasMore()) {
      const line = String(take(block.indexOf('\n') + 1)).trimEnd();
      const [, sequence, value = '', isCalled] = SETVAL.exec(line) ?? [];
      if (sequence) yield { sequence: inPublic(sequence), value, isCalled: isCalled === 'true' };
      const [, table, columns = ''] = COPY.exec(line) ?? [];
      if (!table) continue;
      isInRows = true;
      yield { table: inPublic(table), columns: columns.match(new RegExp(NAME, 'g')) ?? [], rows: rows() };
      for await (const _unread of rows());
    }
  } finally {
    await blocks.return();
  }
}
