/**
 * The lines of a text, without their ends, in one list for each chunk: a promise for each line would cost more
 * than reading it. Only the start of a line longer than `maxLength` is kept, which is still longer than that.
 */
export async function* linesOf(
  chunks: AsyncIterable<string>,
  maxLength = Number.POSITIVE_INFINITY,
): AsyncGenerator<string[]> {
  let open = '';
  let afterReturn = false;
  for await (const chunk of chunks) {
    // A chunk may end between CR and LF.
    const text = afterReturn && chunk[0] === '\n' ? chunk.slice(1) : chunk;
    afterReturn = chunk.endsWith('\r');
    const lines = text.split(text.includes('\r') ? /\r\n?|\n/ : '\n');
    lines[0] = open.length > maxLength ? open : open + lines[0];
    open = lines.pop() ?? '';
    if (lines.length > 0) yield lines;
  }
  if (open) yield [open];
}
