const BLOCK = 128 * 1024;

/** A zstd frame of uncompressed blocks. A part is text, bytes, or a number for that many 128 KiB runs of `x`. */
export function zstd(...parts) {
  const blocks = parts.flatMap((part) =>
    typeof part === 'number' ? Array(part).fill([1, BLOCK, 'x']) : [[0, Buffer.byteLength(part), part]],
  );
  const encoded = blocks.flatMap(([type, size, content], index) => {
    const header = Buffer.alloc(3);
    header.writeUIntLE((size << 3) | (type << 1) | (index === blocks.length - 1), 0, 3);
    return [header, Buffer.from(content)];
  });
  return Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x58]), ...encoded]);
}
