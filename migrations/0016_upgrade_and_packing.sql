-- Each day of 0.1.0's rows becomes a table of its own, which features/upgrade empties from its end and then drops.
-- That needs no index, and dropping them makes room for the first blocks.
DO $$
DECLARE
  relation regclass;
BEGIN
  FOR relation IN SELECT indexrelid FROM pg_index WHERE indrelid = 'internal.old_event_rows'::regclass LOOP
    EXECUTE format('DROP INDEX %s', relation);
  END LOOP;
  FOR relation IN SELECT inhrelid FROM pg_inherits WHERE inhparent = 'internal.old_event_rows'::regclass LOOP
    EXECUTE format('ALTER TABLE internal.old_event_rows DETACH PARTITION %s', relation);
    EXECUTE format('ALTER TABLE %s SET (autovacuum_enabled = false, toast.autovacuum_enabled = false)', relation);
  END LOOP;
END $$;
DROP TABLE internal.old_event_rows;

-- The blocks that packing would improve.
CREATE INDEX event_blocks_unpacked ON internal.event_blocks (id)
  WHERE NOT counted OR (size < 32768 AND cardinality(event_ids) < 64);

CREATE TABLE internal.packing (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  -- The blocks up to this id belong to days that are over, and are as full as they can be.
  packed_through bigint NOT NULL DEFAULT 0
);
INSERT INTO internal.packing DEFAULT VALUES;

-- Packing updates most rows once. Their old versions should be reused before they are a fifth of the table.
ALTER TABLE internal.event_rows SET (autovacuum_vacuum_scale_factor = 0.05);
