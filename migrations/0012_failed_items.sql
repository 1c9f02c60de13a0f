-- Reports, attachments and counts of outcomes that could not be saved are kept as events are.
ALTER TABLE internal.failed_events
  ADD COLUMN kind text NOT NULL DEFAULT 'event',
  ADD COLUMN blob_key text,
  ALTER COLUMN event_id DROP NOT NULL;

CREATE TRIGGER trash_blob AFTER DELETE ON internal.failed_events
FOR EACH ROW WHEN (OLD.blob_key IS NOT NULL) EXECUTE FUNCTION internal.trash_blob();
