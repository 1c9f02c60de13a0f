// Reads the rows and the sequences' values from the SQL that pg_dump writes, and runs none of it.
import { UserError } from '../../base/errors.ts';
import type { DumpItem } from '../../db/backup/load.ts';

const NAME = '(?:"[^"]*"|[^\\s",()])+';
const COPY = new RegExp(`^COPY (${NAME}) +(?:\\((.*)\\) )?FROM stdin;$`);
const SETVAL = /^SELECT pg_catalog\.setval\('(\w+\.\w+)', (-?\d+), (true|false)\);$/;
/** COPY doubles every backslash in a value, so no row looks like this. */
const END_OF_ROWS = Buffer.from('\n\\.\n');

class Reader {
  #buffer: Buffer = Buffer.alloc(0);
  #isInRows = false;

  constructor(private readonly chunks: AsyncIterator<Buffer>) {}

  async #readMore(): Promise<boolean> {
    const { done, value } = await this.chunks.next();
    if (!done) this.#buffer = Buffer.concat([this.#buffer, value]);
    return !done;
  }

  #take(length: number): Buffer {
    const taken = this.#buffer.subarray(0, length);
    this.#buffer = this.#buffer.subarray(length);
    return taken;
  }

  /** Skips whatever rows were not read. */
  async line(): Promise<string | undefined> {
    while (this.#isInRows) await this.#someRows();
    while (!this.#buffer.includes('\n')) if (!(await this.#readMore())) return undefined;
    return this.#take(this.#buffer.indexOf('\n') + 1)
      .toString()
      .trimEnd();
  }

  /** The buffer's first byte was already passed on. It is kept because it may begin the end marker. */
  async #someRows(): Promise<Buffer> {
    const end = this.#buffer.indexOf(END_OF_ROWS);
    if (end >= 0) {
      this.#isInRows = false;
      return this.#take(end + END_OF_ROWS.length).subarray(1, end + 1);
    }
    const certain = Math.max(this.#buffer.length - END_OF_ROWS.length, 0);
    const rows = this.#buffer.subarray(1, certain + 1);
    this.#take(certain);
    if (!(await this.#readMore())) throw new UserError("The backup's database ends in the middle of a table");
    return rows;
  }

  async *#allRows(): AsyncIterable<Buffer> {
    while (this.#isInRows) {
      const rows = await this.#someRows();
      if (rows.length > 0) yield rows;
    }
  }

  /** What follows a COPY statement. */
  rows(): AsyncIterable<Buffer> {
    this.#isInRows = true;
    this.#buffer = Buffer.concat([Buffer.from('\n'), this.#buffer]);
    return this.#allRows();
  }
}

/** A table's rows can be read only until the next item is asked for. What is in `publicSchema` moves to `public`. */
export async function* readScript(script: AsyncIterable<Buffer>, publicSchema = 'public'): AsyncIterable<DumpItem> {
  const inPublic = (name: string): string =>
    name.startsWith(`${publicSchema}.`) ? `public${name.slice(publicSchema.length)}` : name;
  const chunks = script[Symbol.asyncIterator]();
  const reader = new Reader(chunks);
  try {
    for (let line = await reader.line(); line !== undefined; line = await reader.line()) {
      const [, table, columns = ''] = COPY.exec(line) ?? [];
      if (table)
        yield { table: inPublic(table), columns: columns.match(new RegExp(NAME, 'g')) ?? [], rows: reader.rows() };
      const [, sequence, value = '', isCalled] = SETVAL.exec(line) ?? [];
      if (sequence) yield { sequence: inPublic(sequence), value, isCalled: isCalled === 'true' };
    }
  } finally {
    await chunks.return?.();
  }
}
