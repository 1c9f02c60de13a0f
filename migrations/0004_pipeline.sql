-- Batches that were saved. A job that runs again, or a batch both queued and spooled, then counts nothing twice.
CREATE TABLE internal.saved_batches (
  id uuid PRIMARY KEY,
  saved_at timestamptz NOT NULL DEFAULT now()
);

-- Events that could not be saved, each as a batch of one.
CREATE TABLE internal.failed_events (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  project_id bigint NOT NULL REFERENCES projects ON DELETE CASCADE,
  event_id uuid NOT NULL,
  failed_at timestamptz NOT NULL DEFAULT now(),
  reason text NOT NULL,
  batch text NOT NULL
);

-- Work for post-processors, written in the transaction that saved the events.
CREATE TABLE internal.signals (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  project_id bigint NOT NULL REFERENCES projects ON DELETE CASCADE,
  events json NOT NULL
);

-- Which blob store each role was last seen using, to tell whether they share one.
CREATE TABLE internal.blob_store_users (
  store_id text NOT NULL,
  is_worker boolean NOT NULL,
  seen_at timestamptz NOT NULL,
  PRIMARY KEY (store_id, is_worker)
);

-- Holds blobs while the processes share no store.
CREATE TABLE internal.blobs (
  key text PRIMARY KEY,
  created_at timestamptz NOT NULL DEFAULT now(),
  content bytea NOT NULL
);

-- Blobs to delete. A row is written in the transaction that drops the last reference.
CREATE TABLE internal.blob_trash (
  key text PRIMARY KEY
);

CREATE FUNCTION internal.trash_blob() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO internal.blob_trash VALUES (OLD.blob_key) ON CONFLICT DO NOTHING;
  RETURN NULL;
END $$;

CREATE TRIGGER trash_blob AFTER DELETE ON internal.attachment_rows
FOR EACH ROW WHEN (OLD.blob_key IS NOT NULL) EXECUTE FUNCTION internal.trash_blob();
