const KIB = 1024;
const MIB = 1024 * KIB;

/** Past one of these a request or item is refused. */
export const LIMITS = {
  /** How much of an envelope is read, after decompression. */
  envelopeBytes: 200 * MIB,
  /** The attachments of one envelope together. */
  attachmentBytes: 100 * MIB,
  /** An event, and an envelope's other JSON items together. */
  eventBytes: 4 * MIB,
  /** The header line of an envelope or of an item. */
  headerBytes: 64 * KIB,
  /** All header lines of an envelope together. */
  allHeaderBytes: MIB,
  /** Items in an envelope, or reports in a security request. */
  items: 1000,
  /** Levels of JSON arrays and objects. */
  nesting: 256,
  /** Values in a JSON item. Sentry's limit of 1 MiB cannot hold this many. */
  values: 600_000,
} as const;
