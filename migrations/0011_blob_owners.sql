-- An installation writes and deletes blobs only in a folder of its own, so that several can share a store.
ALTER TABLE internal.installation
  ADD blob_folder uuid NOT NULL DEFAULT gen_random_uuid(),
  -- The folders of the installations that this one is a copy of, newest first. It only reads there.
  ADD former_blob_folders uuid[] NOT NULL DEFAULT '{}',
  -- What it may do with blobs that lie in no installation's folder, as all did before this migration.
  ADD top_level_blobs text NOT NULL DEFAULT 'none' CHECK (top_level_blobs IN ('none', 'read', 'own')),
  -- Counted up here and then written to the store. A database that finds a higher number there is a copy.
  ADD heartbeat bigint NOT NULL DEFAULT 0,
  ADD copied_at timestamptz,
  -- The ids that it had before, until their jobs in Redis have been copied.
  ADD former_ids uuid[] NOT NULL DEFAULT '{}',
  -- The inode and birth time of a file of the private cluster. A database that finds others there is a copy.
  ADD cluster_inode text;

UPDATE internal.installation SET top_level_blobs = 'own'
WHERE EXISTS (SELECT FROM internal.blob_store_users) OR EXISTS (SELECT FROM outcomes)
  OR EXISTS (SELECT FROM internal.bundle_packs) OR EXISTS (SELECT FROM internal.bundle_chunks);

-- Tells a copy of the database from the original. CREATE DATABASE ... TEMPLATE changes the database's oid, and loading
-- a dump changes the row's xmin. A failover, pg_upgrade and VACUUM FULL change neither.
CREATE TABLE internal.origin (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  database_oid oid NOT NULL,
  written_by xid NOT NULL DEFAULT pg_current_xact_id()::xid
);

INSERT INTO internal.origin (database_oid) SELECT oid FROM pg_database WHERE datname = current_database();

-- Blobs that a copy refers to and may not have in its own folder yet.
CREATE TABLE internal.blobs_to_copy (
  key text PRIMARY KEY,
  due_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON internal.blobs_to_copy (due_at);

-- A queue or a spool may still deliver attachments that the original accepted.
CREATE FUNCTION internal.note_blob_to_copy() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO internal.blobs_to_copy SELECT NEW.blob_key FROM internal.installation WHERE NEW.received_at < copied_at
  ON CONFLICT DO NOTHING;
  RETURN NULL;
END $$;

CREATE TRIGGER note_blob_to_copy AFTER INSERT ON internal.attachment_rows
FOR EACH ROW WHEN (NEW.blob_key NOT LIKE 'db/%') EXECUTE FUNCTION internal.note_blob_to_copy();
