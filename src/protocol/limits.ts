const KIB = 1024;
const MIB = 1024 * KIB;

/** Past one of these a request or item is refused. */
export const LIMITS = {
  /** A request body as sent. */
  bodyBytes: 50 * MIB,
  /** A request body after decompression. */
  decodedBytes: 50 * MIB,
  eventBytes: 4 * MIB,
  /** The header line of an envelope or of an item. */
  headerBytes: 64 * KIB,
  /** Items in an envelope, or reports in a security request. */
  items: 1000,
  /** Levels of JSON arrays and objects. */
  nesting: 256,
} as const;
