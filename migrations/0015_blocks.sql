-- An event is now one slim row and a place in a block. The rows of 0.1.0 wait here until they are moved into blocks.
ALTER TABLE internal.event_rows RENAME TO old_event_rows;

CREATE SEQUENCE internal.event_ids;
SELECT setval('internal.event_ids', last) FROM pg_sequence_last_value(pg_get_serial_sequence('internal.old_event_rows', 'id')) AS last
WHERE last IS NOT NULL;

-- The mappings become the slim rows, so that an event is known, merged and deleted while it waits to be moved.
-- Until then its block_id is 0, kept is null, and the other new columns hold placeholders.
-- The table is not partitioned, so that an event id is unique across days.
ALTER TABLE event_mappings SET SCHEMA internal;
ALTER TABLE internal.event_mappings RENAME TO event_rows;
ALTER TABLE internal.event_rows
  ADD id bigint NOT NULL DEFAULT 0,
  ADD timestamp timestamptz NOT NULL DEFAULT 'epoch',
  ADD block_id bigint NOT NULL DEFAULT 0,
  ADD position integer NOT NULL DEFAULT 0,
  -- False where sampling has dropped the event's content. Its row and its tags stay.
  ADD kept boolean,
  ADD template_id uuid,
  ADD level text NOT NULL DEFAULT '',
  ADD platform text NOT NULL DEFAULT '',
  ADD title text NOT NULL DEFAULT '',
  ADD release text,
  ADD environment text,
  DROP CONSTRAINT event_mappings_pkey,
  ADD CONSTRAINT event_rows_pkey PRIMARY KEY (event_id, project_id);
ALTER TABLE internal.event_rows ALTER id DROP DEFAULT, ALTER timestamp DROP DEFAULT, ALTER block_id DROP DEFAULT,
  ALTER position DROP DEFAULT, ALTER level DROP DEFAULT, ALTER platform DROP DEFAULT, ALTER title DROP DEFAULT;
CREATE INDEX event_rows_by_issue ON internal.event_rows (issue_id, kept, timestamp);
CREATE INDEX event_rows_by_receipt ON internal.event_rows (received_at);
CREATE INDEX event_rows_by_id ON internal.event_rows USING brin (id) WITH (autosummarize = on);

-- Events of one issue that were received on one UTC day, side by side so that they compress well.
-- Each array but trace_prefixes and uncounted_keys has one element for each event, at the event's position.
CREATE TABLE internal.event_blocks (
  -- The id of the first event in it.
  id bigint NOT NULL,
  project_id bigint NOT NULL,
  issue_id bigint NOT NULL,
  day date NOT NULL,
  -- About the length of its fills and tags before compression.
  size integer NOT NULL,
  -- False where none of its tags is in tag_counts.
  counted boolean NOT NULL,
  event_ids uuid[] NOT NULL,
  timestamps timestamptz[] NOT NULL,
  -- In no order, the first eight digits of each trace id in the fills, so that a search need not read those.
  trace_prefixes integer[] NOT NULL,
  -- For the same end, the JSON of each exception's value, thread's name and ip_address in the fills. Null where that
  -- would be long, or an event has been sampled out.
  searched_values text,
  -- Those of an event's tags that are in tag_counts, as a JSON object. Null where the block is not counted.
  tags text[],
  -- The tags that are not in tag_counts: for each key an array of values by position, with null for none.
  uncounted_tags jsonb NOT NULL,
  -- Its keys, so that a wildcard on another key need not read it. Null where the block is not counted.
  uncounted_keys text[],
  -- Null for an event that is not kept.
  fills text[] NOT NULL,
  PRIMARY KEY (issue_id, id, day)
) PARTITION BY RANGE (day);
CREATE INDEX ON internal.event_blocks (issue_id) WHERE NOT counted;
-- A block that is not counted has common tags here too, so those blocks are kept out of the others' way.
CREATE INDEX ON internal.event_blocks USING gin (uncounted_tags jsonb_path_ops) WITH (gin_pending_list_limit = 1024)
  WHERE counted;
CREATE INDEX ON internal.event_blocks USING gin (uncounted_tags jsonb_path_ops) WITH (gin_pending_list_limit = 1024)
  WHERE NOT counted;

ALTER TABLE internal.event_blocks ALTER event_ids SET STORAGE MAIN, ALTER timestamps SET STORAGE MAIN,
  ALTER trace_prefixes SET STORAGE MAIN, ALTER searched_values SET STORAGE MAIN, ALTER uncounted_keys SET STORAGE MAIN;
DO $$
BEGIN
  ALTER TABLE internal.event_blocks ALTER event_ids SET COMPRESSION lz4, ALTER timestamps SET COMPRESSION lz4,
    ALTER searched_values SET COMPRESSION lz4, ALTER tags SET COMPRESSION lz4, ALTER uncounted_tags SET COMPRESSION lz4,
    ALTER fills SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
  NULL; -- This Postgres was built without lz4.
END $$;

-- Makes the partitions of one UTC day. Attaching, unlike CREATE ... PARTITION OF, does not wait for readers.
CREATE OR REPLACE FUNCTION internal.ensure_day(day date) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  suffix text := to_char(day, 'YYYYMMDD');
  parent text;
BEGIN
  IF to_regclass('internal.event_blocks_' || suffix) IS NOT NULL THEN RETURN; END IF;
  LOCK TABLE ONLY internal.event_blocks IN SHARE UPDATE EXCLUSIVE MODE;
  FOREACH parent IN ARRAY ARRAY['internal.event_blocks', 'internal.event_templates'] LOOP
    CONTINUE WHEN to_regclass(parent || '_' || suffix) IS NOT NULL;
    EXECUTE format('CREATE TABLE %1$s_%2$s (LIKE %1$s INCLUDING STORAGE INCLUDING COMPRESSION)', parent, suffix);
    EXECUTE format('ALTER TABLE %1$s ATTACH PARTITION %1$s_%2$s FOR VALUES FROM (%3$L) TO (%4$L)', parent, suffix,
      to_char(day, 'YYYY-MM-DD'), to_char(day + 1, 'YYYY-MM-DD'));
  END LOOP;
END $$;

CREATE VIEW event_mappings AS SELECT project_id, event_id, issue_id, received_at FROM internal.event_rows;
COMMENT ON VIEW event_mappings IS 'Every event id that was counted, sampled out or not, and its issue.';
COMMENT ON COLUMN event_mappings.received_at IS 'When the event arrived.';
COMMENT ON TABLE internal.event_rows IS NULL;
COMMENT ON COLUMN internal.event_rows.received_at IS NULL;

-- The view gets the grants that the table had, in place of those that default privileges gave it.
DO $$
DECLARE
  statement text;
BEGIN
  FOR statement IN
    SELECT format(pattern, privilege_type, '(' || quote_ident(attname) || ')', coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'),
      CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)
    FROM (
      SELECT 1, 'REVOKE %s %s ON event_mappings FROM %s', relowner, relacl, NULL FROM pg_class WHERE oid = 'event_mappings'::regclass
      UNION ALL
      SELECT 2, 'GRANT %s %s ON event_mappings TO %s %s', relowner, relacl, NULL FROM pg_class WHERE oid = 'internal.event_rows'::regclass
      UNION ALL
      SELECT 2, 'GRANT %s %s ON event_mappings TO %s %s', NULL, attacl, attname FROM pg_attribute WHERE attrelid = 'internal.event_rows'::regclass
    ) lists (step, pattern, owner, list, attname), aclexplode(list)
    WHERE grantee IS DISTINCT FROM owner ORDER BY step
  LOOP
    EXECUTE statement;
  END LOOP;
END $$;

-- Warns whoever reads events while some still wait in the tables of 0.1.0. Being immutable, it runs only at planning.
CREATE FUNCTION internal.warn_of_upgrade() RETURNS boolean LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
  IF EXISTS (SELECT FROM pg_catalog.pg_class WHERE relname ~ '^event_rows_[0-9]{8}$' AND relnamespace::regnamespace::text = 'internal') THEN
    RAISE WARNING 'Errata is still upgrading its events, so older ones and their tags are missing from this result';
  END IF;
  RETURN true;
END $$;

-- One row with all the tags of a block's event, as the text of a JSON object.
CREATE FUNCTION internal.tags_at(counted text[], uncounted jsonb, place integer) RETURNS TABLE (tags text)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
  SELECT '{' || concat_ws(',', nullif(btrim(counted[place], '{}'), ''), string_agg(pair, ',')) || '}'
  FROM (SELECT to_json(key)::text || ':' || nullif((value -> (place - 1))::text, 'null') FROM jsonb_each(uncounted)) pairs (pair);
END;

-- Every event, kept or not, with its tags and those of them that are in tag_counts.
-- Subqueries, unlike a join, cost nothing where a query does not use their column.
CREATE VIEW internal.rows_with_tags AS
SELECT e.*,
  (SELECT own.tags::jsonb FROM internal.event_blocks b, internal.tags_at(b.tags, b.uncounted_tags, e.position) own
   WHERE (b.issue_id, b.id, b.day) = (e.issue_id, e.block_id, (e.received_at AT TIME ZONE 'UTC')::date)
  ) AS tags,
  (SELECT b.tags[e.position]::jsonb FROM internal.event_blocks b
   WHERE (b.issue_id, b.id, b.day) = (e.issue_id, e.block_id, (e.received_at AT TIME ZONE 'UTC')::date)
  ) AS counted_tags
FROM internal.event_rows e;

CREATE OR REPLACE VIEW events AS
SELECT e.project_id, e.event_id, e.issue_id, e.timestamp, e.received_at, e.title, e.level, e.platform, e.release,
  e.environment,
  (SELECT format(t.template, VARIADIC string_to_array(substr(b.fills[e.position], 2), chr(31)))::jsonb
   FROM internal.event_blocks b, internal.event_templates t
   WHERE (b.issue_id, b.id, b.day) = (e.issue_id, e.block_id, (e.received_at AT TIME ZONE 'UTC')::date)
     AND (t.project_id, t.id, t.day) = (e.project_id, e.template_id, (e.received_at AT TIME ZONE 'UTC')::date)
  ) AS data,
  e.tags, e.id
FROM internal.rows_with_tags e WHERE e.kept AND internal.warn_of_upgrade();
COMMENT ON VIEW events IS 'One row for each stored event.';
COMMENT ON COLUMN events.received_at IS 'When it arrived. It has an index.';

-- Every tag of every event is in exactly one of these rows.
CREATE VIEW internal.tag_spans AS
SELECT i.project_id, c.issue_id, c.key, c.value, c.times_seen, c.first_seen, c.last_seen
FROM internal.tag_counts c LEFT JOIN issues i ON i.id = c.issue_id
UNION ALL
SELECT b.project_id, b.issue_id, k.key COLLATE "C", v.value COLLATE "C", 1::bigint, v.timestamp, v.timestamp
FROM internal.event_blocks b, jsonb_each(b.uncounted_tags) k,
  LATERAL (SELECT jsonb_array_elements_text(k.value) AS value, unnest(b.timestamps) AS timestamp) v
WHERE v.value IS NOT NULL AND internal.warn_of_upgrade();

CREATE OR REPLACE VIEW issue_tags AS
SELECT issue_id, key COLLATE "default" AS key, value COLLATE "default" AS value, sum(times_seen)::bigint AS times_seen,
  min(first_seen) AS first_seen, max(last_seen) AS last_seen
FROM internal.tag_spans GROUP BY 1, 2, 3;

-- Each of Sentry 8's views sums the spans once, and a condition on project_id, group_id or key reaches the blocks.
CREATE OR REPLACE VIEW sentry_messagefiltervalue AS
SELECT hashtextextended(key || '=' || value, issue_id) AS id, project_id, issue_id AS group_id,
  key COLLATE "default" AS key, value COLLATE "default" AS value,
  sum(times_seen)::bigint AS times_seen, min(first_seen) AS first_seen, max(last_seen) AS last_seen
FROM internal.tag_spans t GROUP BY project_id, issue_id, t.key, t.value;

CREATE OR REPLACE VIEW sentry_filtervalue AS
SELECT hashtextextended(key || '=' || value, project_id) AS id, project_id,
  key COLLATE "default" AS key, value COLLATE "default" AS value,
  sum(times_seen)::bigint AS times_seen, min(first_seen) AS first_seen, max(last_seen) AS last_seen
FROM internal.tag_spans t GROUP BY project_id, t.key, t.value;

-- Counting the values reads every block, so a query that leaves out values_seen does not pay for it.
-- Hashes of 64 bits stand for keys and values, which halves the time.
CREATE OR REPLACE VIEW sentry_filterkey AS
SELECT k.id, k.project_id, k.key, NULL::text AS label, coalesce(v.count, 0) AS values_seen, 0 AS status
FROM (SELECT hashtextextended(key, project_id) AS id, project_id, key COLLATE "default" AS key FROM internal.tag_keys) k
LEFT JOIN (
  SELECT project_id, id, count(*) FROM (
    SELECT DISTINCT project_id, id, hashtextextended(value, 0) FROM (
      SELECT i.project_id, hashtextextended(c.key, i.project_id) AS id, c.value
      FROM internal.tag_counts c JOIN issues i ON i.id = c.issue_id
      UNION ALL
      SELECT b.project_id, hashtextextended(k.key COLLATE "C", b.project_id), jsonb_array_elements_text(k.value) COLLATE "C"
      FROM internal.event_blocks b, jsonb_each(b.uncounted_tags) k WHERE internal.warn_of_upgrade()
    ) tags WHERE value IS NOT NULL
  ) seen GROUP BY 1, 2
) v USING (project_id, id);

-- The events, kept or not, that have a tag. With is_pattern the value is one for LIKE. A null issue means any.
CREATE FUNCTION internal.tagged_events(tag_key text, tag_value text, is_pattern boolean, issue bigint, since timestamptz)
RETURNS TABLE (project_id bigint, event_id uuid) LANGUAGE sql STABLE
BEGIN ATOMIC
  WITH blocks AS NOT MATERIALIZED (
    SELECT * FROM internal.event_blocks WHERE day >= (since AT TIME ZONE 'UTC')::date AND (issue IS NULL OR issue_id = issue)
  ), counters AS (
    SELECT issue_id, min(first_seen) AS first_seen, max(last_seen) AS last_seen FROM internal.tag_counts
    WHERE key = tag_key AND CASE WHEN is_pattern THEN value LIKE tag_value ELSE value = tag_value END
      AND (issue IS NULL OR issue_id = issue)
    GROUP BY 1
  )
  SELECT b.project_id, b.event_ids[v.position]
  FROM blocks b, jsonb_array_elements_text(b.uncounted_tags -> tag_key) WITH ORDINALITY v (value, position)
  WHERE (tag_key = ANY(b.uncounted_keys)) IS NOT FALSE AND CASE WHEN is_pattern THEN v.value LIKE tag_value ELSE v.value = tag_value
    -- The last condition lets Postgres use the two partial indexes.
    AND b.uncounted_tags @> jsonb_build_object(tag_key, ARRAY[tag_value]) AND (b.counted OR NOT b.counted) END
  UNION
  SELECT b.project_id, e.event_id
  FROM counters c JOIN blocks b USING (issue_id), LATERAL (SELECT unnest(b.event_ids) AS event_id, unnest(b.tags) AS tags) e
  WHERE b.counted AND c.first_seen <= ANY(b.timestamps) AND c.last_seen >= ANY(b.timestamps)
    AND CASE WHEN is_pattern THEN e.tags::json ->> tag_key LIKE tag_value
      WHEN strpos(e.tags, to_json(tag_value)::text) > 0 THEN e.tags::json ->> tag_key = tag_value END;
END;

-- Other roles cannot name this function. They reach it through events_with_tag, which needs their right to read events.
CREATE FUNCTION internal.event_ids_with_tag(key text, value text, since timestamptz)
RETURNS TABLE (project_id bigint, event_id uuid) LANGUAGE sql STABLE SECURITY DEFINER ROWS 100 SET search_path = ''
BEGIN ATOMIC
  SELECT * FROM internal.tagged_events(key, value, false, NULL, since);
END;

CREATE FUNCTION events_with_tag(key text, value text, since timestamptz DEFAULT '-infinity')
RETURNS SETOF events LANGUAGE sql STABLE
BEGIN ATOMIC
  SELECT e.* FROM internal.event_ids_with_tag(key, value, since) JOIN events e USING (project_id, event_id)
  WHERE e.received_at >= since;
END;
COMMENT ON FUNCTION events_with_tag IS 'The rows of events that have a tag and were received since a time, found by an index.';

-- No save changes project_id, so updates still stay within their page.
CREATE INDEX ON issues (project_id);
