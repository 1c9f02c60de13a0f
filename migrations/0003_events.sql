-- Not partitioned, so that an event id is unique across days.
CREATE TABLE event_mappings (
  project_id bigint NOT NULL,
  event_id uuid NOT NULL,
  issue_id bigint NOT NULL,
  received_at timestamptz NOT NULL,
  PRIMARY KEY (project_id, event_id)
);

-- An event is stored as text in two pieces. The template holds what events of one bug repeat (frames, SDK, modules)
-- and is a format() string. The fills, separated by chr(31), are the rest; the first is an object, which continues the
-- template's once its opening brace is cut.
CREATE TABLE internal.event_templates (
  project_id bigint NOT NULL,
  id uuid NOT NULL,
  day date NOT NULL,
  template text NOT NULL,
  PRIMARY KEY (project_id, id, day)
) PARTITION BY RANGE (day);

-- Every mapping has one row here. An event that sampling dropped keeps its row and tags, with kept = false.
-- Each tag is in counted_tags, and then also in tag_counts, or else in loose_tags.
CREATE TABLE internal.event_rows (
  id bigint GENERATED ALWAYS AS IDENTITY,
  project_id bigint NOT NULL,
  issue_id bigint NOT NULL,
  timestamp timestamptz NOT NULL,
  received_at timestamptz NOT NULL,
  event_id uuid NOT NULL,
  template_id uuid,
  kept boolean NOT NULL,
  level text NOT NULL,
  platform text NOT NULL,
  title text NOT NULL,
  release text,
  environment text,
  counted_tags jsonb,
  loose_tags jsonb NOT NULL,
  fills text
) PARTITION BY RANGE (received_at);
CREATE INDEX ON internal.event_rows (event_id);
CREATE INDEX ON internal.event_rows (issue_id, kept, timestamp);
CREATE INDEX ON internal.event_rows (received_at);
CREATE INDEX ON internal.event_rows (issue_id) WHERE counted_tags IS NULL;
-- An issue's first event has all its tags loose, common ones too, so those events are kept out of the others' way.
CREATE INDEX ON internal.event_rows USING gin (loose_tags jsonb_path_ops) WHERE counted_tags IS NULL;
CREATE INDEX ON internal.event_rows USING gin (loose_tags jsonb_path_ops) WHERE counted_tags IS NOT NULL;
CREATE INDEX ON internal.event_rows USING brin (id);

-- Compress long values in place rather than move them to a side table.
ALTER TABLE internal.event_rows ALTER fills SET STORAGE MAIN,
  ALTER counted_tags SET STORAGE MAIN, ALTER loose_tags SET STORAGE MAIN;
ALTER TABLE internal.event_templates ALTER template SET STORAGE MAIN;
DO $$
BEGIN
  ALTER TABLE internal.event_rows ALTER fills SET COMPRESSION lz4,
    ALTER counted_tags SET COMPRESSION lz4, ALTER loose_tags SET COMPRESSION lz4;
  ALTER TABLE internal.event_templates ALTER template SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
  NULL; -- This Postgres was built without lz4.
END $$;

-- Makes the partitions of one UTC day. Attaching, unlike CREATE ... PARTITION OF, does not wait for readers.
CREATE FUNCTION internal.ensure_day(day date) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  suffix text := to_char(day, 'YYYYMMDD');
  parent text;
BEGIN
  IF to_regclass('internal.event_rows_' || suffix) IS NOT NULL THEN RETURN; END IF;
  LOCK TABLE ONLY internal.event_rows IN SHARE UPDATE EXCLUSIVE MODE;
  IF to_regclass('internal.event_rows_' || suffix) IS NOT NULL THEN RETURN; END IF;
  FOREACH parent IN ARRAY ARRAY['internal.event_rows', 'internal.event_templates'] LOOP
    EXECUTE format('CREATE TABLE %1$s_%2$s (LIKE %1$s INCLUDING STORAGE INCLUDING COMPRESSION)', parent, suffix);
    EXECUTE format('ALTER TABLE %1$s ATTACH PARTITION %1$s_%2$s FOR VALUES FROM (%3$L) TO (%4$L)', parent, suffix,
      to_char(day, 'YYYY-MM-DD "00:00+00"'), to_char(day + 1, 'YYYY-MM-DD "00:00+00"'));
  END LOOP;
END $$;

CREATE VIEW events AS
SELECT e.project_id, e.event_id, e.issue_id, e.timestamp, e.received_at, e.title, e.level, e.platform, e.release,
  e.environment,
  (SELECT format(t.template, VARIADIC string_to_array(substr(e.fills, 2), chr(31)))::jsonb FROM internal.event_templates t
   WHERE (t.project_id, t.id) = (e.project_id, e.template_id) AND t.day = (e.received_at AT TIME ZONE 'UTC')::date
  ) AS data,
  coalesce(e.counted_tags, '{}') || e.loose_tags AS tags,
  e.id
FROM internal.event_rows e WHERE e.kept;

CREATE VIEW event_tags AS
SELECT e.project_id, e.event_id, e.issue_id, t.key, t.value FROM events e, jsonb_each_text(e.tags) t;

CREATE TABLE internal.tag_counts (
  issue_id bigint NOT NULL,
  times_seen bigint NOT NULL,
  first_seen timestamptz NOT NULL,
  last_seen timestamptz NOT NULL,
  key text COLLATE "C" NOT NULL,
  value text COLLATE "C" NOT NULL,
  PRIMARY KEY (issue_id, key, value)
) WITH (fillfactor = 70);
CREATE INDEX ON internal.tag_counts (key, value);

CREATE TABLE internal.tag_keys (
  project_id bigint NOT NULL REFERENCES projects ON DELETE CASCADE,
  key text COLLATE "C" NOT NULL,
  PRIMARY KEY (project_id, key)
);

CREATE VIEW issue_tags AS
SELECT issue_id, key COLLATE "default" AS key, value COLLATE "default" AS value, sum(times_seen)::bigint AS times_seen,
  min(first_seen) AS first_seen, max(last_seen) AS last_seen
FROM (
  SELECT issue_id, key, value, times_seen, first_seen, last_seen FROM internal.tag_counts
  UNION ALL
  SELECT e.issue_id, t.key COLLATE "C", t.value COLLATE "C", 1::bigint, e.timestamp, e.timestamp
  FROM internal.event_rows e, jsonb_each_text(e.loose_tags) t
) parts GROUP BY 1, 2, 3;

-- Reports and attachments find their issue through the mapping, so it does not matter which arrives first.
CREATE TABLE internal.reports (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  project_id bigint NOT NULL REFERENCES projects ON DELETE CASCADE,
  report_id uuid NOT NULL,
  event_id uuid,
  received_at timestamptz NOT NULL,
  name text,
  email text,
  comments text NOT NULL,
  UNIQUE (project_id, report_id)
);
CREATE INDEX ON internal.reports (project_id, event_id);

CREATE VIEW user_reports AS
SELECT r.id, project_id, event_id, m.issue_id, r.received_at, r.name, r.email, r.comments
FROM internal.reports r LEFT JOIN event_mappings m USING (project_id, event_id);

CREATE TABLE internal.attachment_rows (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  project_id bigint NOT NULL REFERENCES projects ON DELETE CASCADE,
  event_id uuid NOT NULL,
  received_at timestamptz NOT NULL,
  name text NOT NULL,
  content_type text NOT NULL,
  size bigint NOT NULL,
  sha1 text NOT NULL,
  content bytea,
  blob_key text UNIQUE,
  UNIQUE (project_id, event_id, name, sha1),
  CHECK ((content IS NULL) <> (blob_key IS NULL))
);

CREATE VIEW attachments AS
SELECT a.id, project_id, event_id, m.issue_id, a.received_at, a.name, a.content_type, a.size, a.sha1
FROM internal.attachment_rows a LEFT JOIN event_mappings m USING (project_id, event_id);

COMMENT ON TABLE event_mappings IS 'Every event id that was counted, sampled out or not, and its issue.';
COMMENT ON COLUMN event_mappings.received_at IS 'When the event arrived.';
COMMENT ON VIEW events IS 'One row for each stored event. Partitioned by day of received_at.';
COMMENT ON COLUMN events.event_id IS 'The id that the SDK reported.';
COMMENT ON COLUMN events.timestamp IS 'When it happened, by the client.';
COMMENT ON COLUMN events.received_at IS 'When it arrived. A condition on this skips whole days.';
COMMENT ON COLUMN events.level IS 'debug, info, warning, error or fatal.';
COMMENT ON COLUMN events.data IS 'The whole event, normalized and scrubbed. It is put together on reading: narrow by other columns first.';
COMMENT ON COLUMN events.tags IS 'Its own and derived tags as one object.';
COMMENT ON COLUMN events.id IS 'A serial number in order of saving.';
COMMENT ON VIEW event_tags IS 'One row for each tag of each stored event, derived tags included.';
COMMENT ON VIEW issue_tags IS 'How often an issue had each tag value, sampled or not.';
COMMENT ON COLUMN issue_tags.times_seen IS 'Events with this value.';
COMMENT ON VIEW user_reports IS 'What people wrote about an error.';
COMMENT ON COLUMN user_reports.issue_id IS 'Null until the event arrives, and for feedback that names no event.';
COMMENT ON VIEW attachments IS 'Files sent with events, without their content.';
COMMENT ON COLUMN attachments.size IS 'Bytes.';
