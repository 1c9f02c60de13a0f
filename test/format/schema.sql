CREATE SCHEMA internal;

CREATE FUNCTION internal.add_github_task() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO internal.outbox (project_id, topic, queue_id, payload)
  VALUES (NEW.project_id, 'github', NEW.project_id, to_json(NEW.id));
  RETURN NULL;
END $$;

CREATE FUNCTION internal.delete_project_tasks() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  DELETE FROM internal.outbox
  WHERE id IN (SELECT id FROM internal.outbox WHERE project_id = OLD.id FOR UPDATE SKIP LOCKED);
  RETURN NULL;
END $$;

CREATE FUNCTION internal.delete_report_attachments() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  DELETE FROM internal.attachment_rows a USING deleted r
  WHERE a.project_id = r.project_id AND a.event_id = r.report_id AND r.report_id IS DISTINCT FROM r.event_id
    AND NOT EXISTS (SELECT FROM internal.event_rows e WHERE e.project_id = a.project_id AND e.event_id = a.event_id);
  RETURN NULL;
END $$;

CREATE FUNCTION internal.ensure_day(day date) RETURNS void
    LANGUAGE plpgsql
    AS $_$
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
END $_$;

CREATE TABLE internal.event_blocks (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    issue_id bigint NOT NULL,
    day date NOT NULL,
    size integer NOT NULL,
    counted boolean NOT NULL,
    event_ids uuid[] NOT NULL,
    timestamps timestamp with time zone[] NOT NULL,
    trace_prefixes integer[] NOT NULL,
    searched_values text,
    tags text[],
    uncounted_tags jsonb NOT NULL,
    uncounted_keys text[],
    fills text[] NOT NULL
)
PARTITION BY RANGE (day);
ALTER TABLE ONLY internal.event_blocks ALTER COLUMN event_ids SET STORAGE MAIN;
ALTER TABLE ONLY internal.event_blocks ALTER COLUMN event_ids SET COMPRESSION lz4;
ALTER TABLE ONLY internal.event_blocks ALTER COLUMN timestamps SET STORAGE MAIN;
ALTER TABLE ONLY internal.event_blocks ALTER COLUMN timestamps SET COMPRESSION lz4;
ALTER TABLE ONLY internal.event_blocks ALTER COLUMN trace_prefixes SET STORAGE MAIN;
ALTER TABLE ONLY internal.event_blocks ALTER COLUMN searched_values SET STORAGE MAIN;
ALTER TABLE ONLY internal.event_blocks ALTER COLUMN searched_values SET COMPRESSION lz4;
ALTER TABLE ONLY internal.event_blocks ALTER COLUMN tags SET COMPRESSION lz4;
ALTER TABLE ONLY internal.event_blocks ALTER COLUMN uncounted_tags SET COMPRESSION lz4;
ALTER TABLE ONLY internal.event_blocks ALTER COLUMN uncounted_keys SET STORAGE MAIN;
ALTER TABLE ONLY internal.event_blocks ALTER COLUMN fills SET COMPRESSION lz4;

CREATE TABLE internal.tag_counts (
    issue_id bigint NOT NULL,
    times_seen bigint NOT NULL,
    first_seen timestamp with time zone NOT NULL,
    last_seen timestamp with time zone NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='70');

CREATE FUNCTION internal.tagged_events(tag_key text, tag_value text, is_pattern boolean, issue bigint, since timestamp with time zone) RETURNS TABLE(project_id bigint, event_id uuid)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 WITH blocks AS NOT MATERIALIZED (
          SELECT event_blocks.id,
             event_blocks.project_id,
             event_blocks.issue_id,
             event_blocks.day,
             event_blocks.size,
             event_blocks.counted,
             event_blocks.event_ids,
             event_blocks.timestamps,
             event_blocks.trace_prefixes,
             event_blocks.searched_values,
             event_blocks.tags,
             event_blocks.uncounted_tags,
             event_blocks.uncounted_keys,
             event_blocks.fills
            FROM internal.event_blocks
           WHERE ((event_blocks.day >= ((tagged_events.since AT TIME ZONE 'UTC'::text))::date) AND ((tagged_events.issue IS NULL) OR (event_blocks.issue_id = tagged_events.issue)))
         ), counters AS (
          SELECT tag_counts.issue_id,
             min(tag_counts.first_seen) AS first_seen,
             max(tag_counts.last_seen) AS last_seen
            FROM internal.tag_counts
           WHERE ((tag_counts.key = tagged_events.tag_key) AND
                 CASE
                     WHEN tagged_events.is_pattern THEN (tag_counts.value ~~ tagged_events.tag_value)
                     ELSE (tag_counts.value = tagged_events.tag_value)
                 END AND ((tagged_events.issue IS NULL) OR (tag_counts.issue_id = tagged_events.issue)))
           GROUP BY tag_counts.issue_id
         )
  SELECT b.project_id,
     b.event_ids[v."position"] AS event_ids
    FROM blocks b,
     LATERAL jsonb_array_elements_text((b.uncounted_tags -> tagged_events.tag_key)) WITH ORDINALITY v(value, "position")
   WHERE (((tagged_events.tag_key = ANY (b.uncounted_keys)) IS NOT FALSE) AND
         CASE
             WHEN tagged_events.is_pattern THEN (v.value ~~ tagged_events.tag_value)
             ELSE ((v.value = tagged_events.tag_value) AND (b.uncounted_tags @> jsonb_build_object(tagged_events.tag_key, ARRAY[tagged_events.tag_value])) AND (b.counted OR (NOT b.counted)))
         END)
 UNION
  SELECT b.project_id,
     e.event_id
    FROM (counters c
      JOIN blocks b USING (issue_id)),
     LATERAL ( SELECT unnest(b.event_ids) AS event_id,
             unnest(b.tags) AS tags) e
   WHERE (b.counted AND (c.first_seen <= ANY (b.timestamps)) AND (c.last_seen >= ANY (b.timestamps)) AND
         CASE
             WHEN tagged_events.is_pattern THEN (((e.tags)::json ->> tagged_events.tag_key) ~~ tagged_events.tag_value)
             WHEN (strpos(e.tags, (to_json(tagged_events.tag_value))::text) > 0) THEN (((e.tags)::json ->> tagged_events.tag_key) = tagged_events.tag_value)
             ELSE NULL::boolean
         END);
END;

CREATE FUNCTION internal.event_ids_with_tag(key text, value text, since timestamp with time zone) RETURNS TABLE(project_id bigint, event_id uuid)
    LANGUAGE sql STABLE SECURITY DEFINER ROWS 100
    SET search_path TO ''
    BEGIN ATOMIC
 SELECT tagged_events.project_id,
     tagged_events.event_id
    FROM internal.tagged_events(event_ids_with_tag.key, event_ids_with_tag.value, false, NULL::bigint, event_ids_with_tag.since) tagged_events(project_id, event_id);
END;

CREATE FUNCTION internal.implied_category(outcome text, reason text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
  SELECT CASE
    WHEN reason LIKE 'attachment%' OR (outcome, reason) = ('filtered', 'sampled') THEN 'attachment'
    WHEN reason = 'user_report' THEN 'feedback'
    WHEN reason = 'client_report' THEN 'internal'
    WHEN outcome <> 'unsupported' OR reason IN ('form_data', 'unreal_report') THEN 'error'
    WHEN reason IN ('transaction', 'span', 'trace_metric', 'profile', 'profile_chunk') THEN reason
    WHEN reason IN ('session', 'sessions') THEN 'session'
    WHEN reason = 'check_in' THEN 'monitor'
    WHEN reason IN ('log', 'otel_log', 'nel') THEN 'log_item'
    WHEN reason IN ('statsd', 'metric_buckets') THEN 'metric_bucket'
    WHEN reason IN ('replay_event', 'replay_recording', 'replay_video') THEN 'replay'
    WHEN reason IN ('security', 'raw_security') THEN 'security'
    ELSE 'unknown'
  END
$$;

CREATE FUNCTION internal.move_github_links() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO internal.github_links
  SELECT NEW.issue_id, name, changed_at FROM internal.github_links WHERE issue_id = NEW.old_id
  ON CONFLICT DO NOTHING;
  RETURN NULL;
END $$;

CREATE FUNCTION internal.note_blob_to_copy() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO internal.blobs_to_copy SELECT NEW.blob_key FROM internal.installation WHERE NEW.received_at < copied_at
  ON CONFLICT DO NOTHING;
  RETURN NULL;
END $$;

CREATE PROCEDURE internal.rehash_issues()
    LANGUAGE sql
    AS $$
  INSERT INTO internal.issues_to_rehash
  SELECT project_id, id FROM issues WHERE project_id IN (SELECT id FROM projects)
  UNION ALL SELECT project_id, id FROM internal.discarded_issues
  ON CONFLICT DO NOTHING;
  ANALYZE internal.issues_to_rehash;
$$;

CREATE FUNCTION internal.tags_at(counted text[], uncounted jsonb, place integer) RETURNS TABLE(tags text)
    LANGUAGE sql STABLE PARALLEL SAFE
    BEGIN ATOMIC
 SELECT (('{'::text || concat_ws(','::text, NULLIF(btrim((tags_at.counted)[tags_at.place], '{}'::text), ''::text), string_agg(pairs.pair, ','::text))) || '}'::text)
    FROM ( SELECT (((to_json(jsonb_each.key))::text || ':'::text) || NULLIF(((jsonb_each.value -> (tags_at.place - 1)))::text, 'null'::text)) AS "?column?"
            FROM jsonb_each(tags_at.uncounted) jsonb_each(key, value)) pairs(pair);
END;

CREATE FUNCTION internal.template_json(template text) RETURNS jsonb
    LANGUAGE sql STABLE COST 10000
    RETURN (format(template, VARIADIC ('"":0}'::text || ARRAY(SELECT (generate_series(2, (1 + ((octet_length(template) - octet_length(replace(template, '$s'::text, ''::text))) / 2))))::text AS generate_series))))::jsonb;

CREATE FUNCTION internal.throw_site(parts text) RETURNS integer
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN hashtext(((split_part(parts, '","'::text, 1) || split_part(parts, '","'::text, '-1'::integer)) || CASE WHEN starts_with(split_part(parts, '","'::text, 2), 'value: '::text) THEN split_part(parts, '","'::text, 2) ELSE ''::text END));

CREATE FUNCTION internal.trash_blob() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO internal.blob_trash VALUES (OLD.blob_key) ON CONFLICT DO NOTHING;
  RETURN NULL;
END $$;

CREATE FUNCTION internal.warn_of_upgrade() RETURNS boolean
    LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
    AS $_$
BEGIN
  IF EXISTS (SELECT FROM pg_catalog.pg_class WHERE relname ~ '^event_rows_[0-9]{8}$' AND relnamespace::regnamespace::text = 'internal') THEN
    RAISE WARNING 'Errata is still upgrading its events, so older ones and their tags are missing from this result';
  END IF;
  RETURN true;
END $_$;

CREATE TABLE internal.event_rows (
    project_id bigint NOT NULL,
    event_id uuid NOT NULL,
    issue_id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    id bigint NOT NULL,
    "timestamp" timestamp with time zone NOT NULL,
    block_id bigint NOT NULL,
    "position" integer NOT NULL,
    kept boolean,
    template_id uuid,
    level text NOT NULL,
    platform text NOT NULL,
    title text NOT NULL,
    release text,
    environment text
)
WITH (autovacuum_vacuum_scale_factor='0.05');

CREATE TABLE internal.event_templates (
    project_id bigint NOT NULL,
    id uuid NOT NULL,
    day date NOT NULL,
    template text NOT NULL
)
PARTITION BY RANGE (day);
ALTER TABLE ONLY internal.event_templates ALTER COLUMN template SET STORAGE MAIN;
ALTER TABLE ONLY internal.event_templates ALTER COLUMN template SET COMPRESSION lz4;

CREATE VIEW internal.rows_with_tags AS
 SELECT e.project_id,
    e.event_id,
    e.issue_id,
    e.received_at,
    e.id,
    e."timestamp",
    e.block_id,
    e."position",
    e.kept,
    e.template_id,
    e.level,
    e.platform,
    e.title,
    e.release,
    e.environment,
    ( SELECT (own.tags)::jsonb AS tags
           FROM internal.event_blocks b,
            LATERAL internal.tags_at(b.tags, b.uncounted_tags, e."position") own(tags)
          WHERE ((b.issue_id = e.issue_id) AND (b.id = e.block_id) AND (b.day = ((e.received_at AT TIME ZONE 'UTC'::text))::date))) AS tags,
    ( SELECT (b.tags[e."position"])::jsonb AS tags
           FROM internal.event_blocks b
          WHERE ((b.issue_id = e.issue_id) AND (b.id = e.block_id) AND (b.day = ((e.received_at AT TIME ZONE 'UTC'::text))::date))) AS counted_tags
   FROM internal.event_rows e;

CREATE VIEW public.events AS
 SELECT e.project_id,
    e.event_id,
    e.issue_id,
    e."timestamp",
    e.received_at,
    e.title,
    e.level,
    e.platform,
    e.release,
    e.environment,
    ( SELECT (format(t.template, VARIADIC string_to_array(substr(b.fills[e."position"], 2), chr(31))))::jsonb AS format
           FROM internal.event_blocks b,
            internal.event_templates t
          WHERE (((b.issue_id = e.issue_id) AND (b.id = e.block_id) AND (b.day = ((e.received_at AT TIME ZONE 'UTC'::text))::date)) AND ((t.project_id = e.project_id) AND (t.id = e.template_id) AND (t.day = ((e.received_at AT TIME ZONE 'UTC'::text))::date)))) AS data,
    e.tags,
    e.id
   FROM internal.rows_with_tags e
  WHERE (e.kept AND internal.warn_of_upgrade());

COMMENT ON VIEW public.events IS 'One row for each stored event.';

COMMENT ON COLUMN public.events.event_id IS 'The id that the SDK reported.';

COMMENT ON COLUMN public.events."timestamp" IS 'When it happened, by the client.';

COMMENT ON COLUMN public.events.received_at IS 'When it arrived. It has an index.';

COMMENT ON COLUMN public.events.level IS 'debug, info, warning, error or fatal.';

COMMENT ON COLUMN public.events.data IS 'The whole event, normalized and scrubbed. It is put together on reading: narrow by other columns first.';

COMMENT ON COLUMN public.events.tags IS 'Its own and derived tags as one object.';

COMMENT ON COLUMN public.events.id IS 'A serial number in order of saving.';

CREATE FUNCTION public.events_with_tag(key text, value text, since timestamp with time zone DEFAULT '-infinity'::timestamp with time zone) RETURNS SETOF public.events
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT e.project_id,
     e.event_id,
     e.issue_id,
     e."timestamp",
     e.received_at,
     e.title,
     e.level,
     e.platform,
     e.release,
     e.environment,
     e.data,
     e.tags,
     e.id
    FROM (internal.event_ids_with_tag(events_with_tag.key, events_with_tag.value, events_with_tag.since) event_ids_with_tag(project_id, event_id)
      JOIN public.events e USING (project_id, event_id))
   WHERE (e.received_at >= events_with_tag.since);
END;

COMMENT ON FUNCTION public.events_with_tag(key text, value text, since timestamp with time zone) IS 'The rows of events that have a tag and were received since a time, found by an index.';

CREATE TABLE internal.alert_deliveries (
    id bigint NOT NULL,
    alert_id bigint NOT NULL,
    message json NOT NULL,
    state text DEFAULT 'pending'::text NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    result text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    attempted_at timestamp with time zone,
    due_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT alert_deliveries_state_check CHECK ((state = ANY (ARRAY['pending'::text, 'sent'::text, 'failed'::text])))
);

ALTER TABLE internal.alert_deliveries ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.alert_deliveries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE internal.alert_watches (
    alert_id bigint NOT NULL,
    issue_id bigint NOT NULL,
    state jsonb NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
)
WITH (fillfactor='70');

CREATE TABLE internal.alerts (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    channel text NOT NULL,
    target text NOT NULL,
    secret text,
    triggers text[] NOT NULL,
    environment text,
    level text,
    spike_count bigint NOT NULL,
    spike_window_ms bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    period_ends_at timestamp with time zone DEFAULT now() NOT NULL,
    period_messages integer DEFAULT 0 NOT NULL,
    held_back bigint DEFAULT 0 NOT NULL,
    crash_free double precision DEFAULT 99 NOT NULL,
    CONSTRAINT alerts_channel_check CHECK ((channel = ANY (ARRAY['webhook'::text, 'slack'::text, 'email'::text])))
);

ALTER TABLE internal.alerts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.alerts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE internal.api_tokens (
    id bigint NOT NULL,
    name text NOT NULL,
    hash text NOT NULL,
    scopes text[] NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    last_used_at timestamp with time zone,
    user_id bigint,
    limited boolean DEFAULT false NOT NULL
);

ALTER TABLE internal.api_tokens ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.api_tokens_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE internal.attachment_rows (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    event_id uuid NOT NULL,
    received_at timestamp with time zone NOT NULL,
    name text NOT NULL,
    content_type text NOT NULL,
    size bigint NOT NULL,
    sha1 text NOT NULL,
    content bytea,
    blob_key text,
    CONSTRAINT attachment_rows_check CHECK (((content IS NULL) <> (blob_key IS NULL)))
);

ALTER TABLE internal.attachment_rows ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.attachment_rows_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE internal.blob_store_users (
    store_id text NOT NULL,
    is_worker boolean NOT NULL,
    seen_at timestamp with time zone NOT NULL
);

CREATE TABLE internal.blob_trash (
    key text NOT NULL
);

CREATE TABLE internal.blobs (
    key text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    content bytea NOT NULL
);

CREATE TABLE internal.blobs_to_copy (
    key text NOT NULL,
    due_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE internal.bundle_chunks (
    sha1 text NOT NULL,
    size integer NOT NULL,
    blob_key text NOT NULL,
    uploaded_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE internal.bundle_files (
    id bigint NOT NULL,
    bundle_id bigint NOT NULL,
    release text NOT NULL,
    url text NOT NULL,
    debug_id text,
    is_map boolean NOT NULL,
    map_urls text[] NOT NULL,
    headers jsonb NOT NULL,
    size integer NOT NULL,
    sha1 text NOT NULL,
    pack_key text NOT NULL,
    pack_start integer NOT NULL,
    pack_end integer NOT NULL
);

ALTER TABLE internal.bundle_files ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.bundle_files_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE internal.bundle_packs (
    blob_key text NOT NULL,
    bundle_id bigint NOT NULL,
    size integer NOT NULL
);

CREATE TABLE internal.bundles (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    release text NOT NULL,
    dist text NOT NULL,
    checksum text NOT NULL,
    uploaded_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    used_at timestamp with time zone,
    kind text DEFAULT 'sourcemap'::text NOT NULL,
    CONSTRAINT bundles_kind_check CHECK ((kind = ANY (ARRAY['sourcemap'::text, 'proguard'::text])))
)
WITH (fillfactor='70');

ALTER TABLE internal.bundles ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.bundles_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE internal.check_ins (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    monitor_id bigint NOT NULL,
    check_in_id uuid NOT NULL,
    status text NOT NULL,
    started_at timestamp with time zone NOT NULL,
    duration double precision,
    concluded_at timestamp with time zone NOT NULL,
    evaluated boolean NOT NULL,
    anonymous boolean NOT NULL,
    opening jsonb,
    closing jsonb,
    CONSTRAINT check_ins_status_check CHECK ((status = ANY (ARRAY['in_progress'::text, 'ok'::text, 'error'::text, 'missed'::text, 'timeout'::text, 'unknown'::text])))
);

ALTER TABLE internal.check_ins ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.check_ins_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE UNLOGGED TABLE internal.chore_lease (
    only_row boolean DEFAULT true NOT NULL,
    holder uuid NOT NULL,
    renewed_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT chore_lease_only_row_check CHECK (only_row)
);

CREATE TABLE internal.commit_fixes (
    project_id bigint NOT NULL,
    commit_id text NOT NULL,
    short_id text NOT NULL
);

CREATE TABLE internal.counted_sessions (
    project_id bigint NOT NULL,
    hour timestamp with time zone NOT NULL,
    first_key bigint NOT NULL,
    entries bytea NOT NULL
);

CREATE TABLE internal.crash_free_breaches (
    alert_id bigint NOT NULL,
    release text NOT NULL COLLATE pg_catalog."C",
    environment text NOT NULL COLLATE pg_catalog."C",
    seen_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE SEQUENCE internal.deploy_ids
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE internal.discarded_issues (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    short_id text NOT NULL,
    title text NOT NULL,
    discarded_at timestamp with time zone DEFAULT now() NOT NULL,
    title_hash uuid
);

CREATE TABLE internal.disk_refusals (
    project_id bigint NOT NULL,
    refused_at timestamp with time zone DEFAULT now() NOT NULL,
    least_room bigint NOT NULL
);

CREATE TABLE internal.erasures (
    project_id bigint NOT NULL,
    digest uuid NOT NULL,
    erased_at timestamp with time zone NOT NULL,
    unswept boolean NOT NULL
);

CREATE SEQUENCE internal.event_ids
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE internal.failed_events (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    event_id uuid,
    failed_at timestamp with time zone DEFAULT now() NOT NULL,
    reason text NOT NULL,
    batch text NOT NULL,
    kind text DEFAULT 'event'::text NOT NULL,
    blob_key text
);

ALTER TABLE internal.failed_events ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.failed_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE internal.first_run_links (
    token_hash bytea NOT NULL
);

CREATE TABLE internal.form_submissions (
    id bytea NOT NULL,
    outcome bytea,
    is_anonymous boolean NOT NULL,
    expires_at timestamp with time zone NOT NULL
);

CREATE TABLE internal.github_deliveries (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    delivery_id text NOT NULL,
    type text NOT NULL,
    facts jsonb,
    state text NOT NULL,
    result text,
    received_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT github_deliveries_state_check CHECK ((state = ANY (ARRAY['queued'::text, 'done'::text, 'ignored'::text, 'failed'::text])))
);

ALTER TABLE internal.github_deliveries ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.github_deliveries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE internal.github_links (
    issue_id bigint NOT NULL,
    name text NOT NULL,
    changed_at timestamp with time zone
);

CREATE TABLE internal.github_repositories (
    project_id bigint NOT NULL,
    name text NOT NULL,
    url text,
    pinged_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE internal.imported_issues (
    project_id bigint NOT NULL,
    sentry_id text NOT NULL COLLATE pg_catalog."C",
    issue_id bigint NOT NULL,
    times_seen bigint NOT NULL,
    users_seen bigint NOT NULL,
    last_seen timestamp with time zone NOT NULL,
    status text NOT NULL,
    assignee text,
    comment_count integer NOT NULL,
    comment_ids text[] NOT NULL
);

CREATE TABLE internal.imported_items (
    item text NOT NULL COLLATE pg_catalog."C",
    project_id bigint
);

CREATE TABLE internal.installation (
    only_row boolean DEFAULT true NOT NULL,
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    url text DEFAULT 'http://127.0.0.1:9000'::text NOT NULL,
    queue_on_redis boolean DEFAULT false NOT NULL,
    blob_store text,
    blob_folder uuid DEFAULT gen_random_uuid() NOT NULL,
    former_blob_folders uuid[] DEFAULT '{}'::uuid[] NOT NULL,
    top_level_blobs text DEFAULT 'none'::text NOT NULL,
    heartbeat bigint DEFAULT 0 NOT NULL,
    copied_at timestamp with time zone,
    former_ids uuid[] DEFAULT '{}'::uuid[] NOT NULL,
    cluster_inode text,
    last_untagged_event_id bigint DEFAULT 0 NOT NULL,
    CONSTRAINT installation_only_row_check CHECK (only_row),
    CONSTRAINT installation_top_level_blobs_check CHECK ((top_level_blobs = ANY (ARRAY['none'::text, 'read'::text, 'own'::text])))
);

CREATE TABLE internal.issue_redirects (
    old_id bigint NOT NULL,
    short_id text NOT NULL,
    issue_id bigint NOT NULL
);

CREATE TABLE internal.issue_users (
    issue_id bigint NOT NULL,
    user_hash uuid NOT NULL
);

CREATE TABLE internal.issues_to_rehash (
    project_id bigint NOT NULL,
    issue_id bigint NOT NULL
);

CREATE TABLE internal.log_fields (
    project_id bigint NOT NULL,
    name text NOT NULL,
    "position" bigint NOT NULL
);

ALTER TABLE internal.log_fields ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.log_fields_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE internal.login_attempts (
    bucket_hash bytea NOT NULL,
    attempts integer NOT NULL,
    expires_at timestamp with time zone NOT NULL
);

CREATE TABLE internal.login_links (
    token_hash bytea NOT NULL,
    user_id bigint NOT NULL,
    purpose text NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    CONSTRAINT login_links_purpose_check CHECK ((purpose = ANY (ARRAY['invitation'::text, 'reset'::text, 'login'::text])))
);

CREATE TABLE internal.monitor_configs (
    project_id bigint NOT NULL,
    slug text NOT NULL,
    schedule text,
    timezone text NOT NULL,
    checkin_margin integer NOT NULL,
    max_runtime integer NOT NULL,
    failure_issue_threshold integer NOT NULL,
    recovery_threshold integer NOT NULL,
    paused boolean NOT NULL,
    configured_at timestamp with time zone,
    config_error text,
    config_error_at timestamp with time zone
);

CREATE TABLE internal.monitors (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    slug text NOT NULL,
    environment text NOT NULL,
    health text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    last_check_in timestamp with time zone,
    next_due timestamp with time zone,
    counted_from timestamp with time zone,
    evaluated_until timestamp with time zone NOT NULL,
    evaluate_at timestamp with time zone,
    issue_hash uuid,
    CONSTRAINT monitors_health_check CHECK ((health = ANY (ARRAY['waiting'::text, 'ok'::text, 'error'::text])))
);

ALTER TABLE internal.monitors ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.monitors_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE internal.notification_settings (
    user_id bigint NOT NULL,
    enabled boolean DEFAULT true NOT NULL,
    period_ends_at timestamp with time zone DEFAULT now() NOT NULL,
    period_mails integer DEFAULT 0 NOT NULL
);

CREATE TABLE internal.origin (
    only_row boolean DEFAULT true NOT NULL,
    database_oid oid NOT NULL,
    written_by xid DEFAULT (pg_current_xact_id())::xid NOT NULL,
    CONSTRAINT origin_only_row_check CHECK (only_row)
);

CREATE TABLE internal.outbox (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    topic text NOT NULL,
    queue_id bigint NOT NULL,
    payload json NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    due_at timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    busy_until timestamp with time zone
);

ALTER TABLE internal.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE internal.packing (
    only_row boolean DEFAULT true NOT NULL,
    packed_through bigint DEFAULT 0 NOT NULL,
    CONSTRAINT packing_only_row_check CHECK (only_row)
);

CREATE TABLE internal.pending_notifications (
    id bigint NOT NULL,
    user_id bigint NOT NULL,
    project_id bigint NOT NULL,
    activity_ids bigint[] NOT NULL
);

ALTER TABLE internal.pending_notifications ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.pending_notifications_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE SEQUENCE internal.project_ids
    START WITH 2
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE internal.project_keys (
    key text NOT NULL,
    project_id bigint NOT NULL,
    secret text NOT NULL,
    active boolean DEFAULT true NOT NULL,
    rate_limit text,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    name text
);

CREATE TABLE internal.project_state (
    project_id bigint NOT NULL,
    settings jsonb DEFAULT '{}'::jsonb NOT NULL,
    issue_counter bigint DEFAULT 0 NOT NULL
);

CREATE TABLE internal.reports (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    report_id uuid NOT NULL,
    event_id uuid,
    received_at timestamp with time zone NOT NULL,
    name text,
    email text,
    comments text NOT NULL,
    url text,
    release text,
    environment text,
    user_data jsonb,
    tags jsonb
);

ALTER TABLE internal.reports ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.reports_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE internal.saved_batches (
    id uuid NOT NULL,
    saved_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE internal.saved_searches (
    id bigint NOT NULL,
    user_id bigint NOT NULL,
    name text NOT NULL,
    list text NOT NULL,
    parameters jsonb NOT NULL,
    CONSTRAINT saved_searches_list_check CHECK ((list = ANY (ARRAY['issues'::text, 'events'::text])))
);

ALTER TABLE internal.saved_searches ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.saved_searches_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE internal.schedule_clock (
    seen_at timestamp with time zone NOT NULL,
    jumped_from timestamp with time zone,
    jumped_to timestamp with time zone,
    wait interval DEFAULT '00:00:00'::interval NOT NULL
);

CREATE TABLE internal.session_counts (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    hour timestamp with time zone NOT NULL,
    release text NOT NULL COLLATE pg_catalog."C",
    environment text NOT NULL COLLATE pg_catalog."C",
    sessions bigint NOT NULL,
    errored bigint NOT NULL,
    unhandled bigint NOT NULL,
    abnormal bigint NOT NULL,
    crashed bigint NOT NULL,
    users bytea NOT NULL,
    errored_users bytea NOT NULL,
    unhandled_users bytea NOT NULL,
    abnormal_users bytea NOT NULL,
    crashed_users bytea NOT NULL,
    anr_users bytea NOT NULL,
    foreground_anr_users bytea NOT NULL
);

ALTER TABLE internal.session_counts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.session_counts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE internal.sessions (
    token_hash bytea NOT NULL,
    user_id bigint NOT NULL,
    expires_at timestamp with time zone NOT NULL
);

CREATE TABLE internal.tag_keys (
    project_id bigint NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE public.issues (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    number bigint NOT NULL,
    short_id text NOT NULL COLLATE pg_catalog."C",
    title text NOT NULL,
    culprit text NOT NULL,
    level text NOT NULL,
    platform text NOT NULL,
    logger text,
    status text NOT NULL,
    times_seen bigint NOT NULL,
    users_seen bigint NOT NULL,
    first_seen timestamp with time zone NOT NULL,
    last_seen timestamp with time zone NOT NULL,
    score bigint GENERATED ALWAYS AS (((log((GREATEST(times_seen, (1)::bigint))::double precision) * (600)::double precision) + date_part('epoch'::text, (last_seen AT TIME ZONE 'UTC'::text)))) STORED NOT NULL,
    first_release text,
    first_release_at timestamp with time zone,
    last_release text,
    last_release_at timestamp with time zone,
    active_at timestamp with time zone NOT NULL,
    regressed_at timestamp with time zone,
    resolved_at timestamp with time zone,
    resolution text,
    resolution_release text,
    ignored_until timestamp with time zone,
    ignored_until_count bigint,
    spare_event_id uuid,
    ignored_until_hourly bigint,
    escalated_at timestamp with time zone,
    assignee_user_id bigint,
    assignee_team_id bigint,
    causes text,
    CONSTRAINT issues_assignee_check CHECK (((assignee_user_id IS NULL) OR (assignee_team_id IS NULL))),
    CONSTRAINT issues_resolution_check CHECK ((resolution = ANY (ARRAY['now'::text, 'release'::text, 'next_release'::text]))),
    CONSTRAINT issues_status_check CHECK ((status = ANY (ARRAY['unresolved'::text, 'resolved'::text, 'ignored'::text])))
)
WITH (fillfactor='80');

COMMENT ON TABLE public.issues IS 'One row for each bug: the events that share a hash.';

COMMENT ON COLUMN public.issues.number IS 'The project''s counter behind short_id.';

COMMENT ON COLUMN public.issues.short_id IS 'The id that people quote, such as WEB-1A.';

COMMENT ON COLUMN public.issues.title IS 'The title of the latest event.';

COMMENT ON COLUMN public.issues.culprit IS 'Where the latest event happened.';

COMMENT ON COLUMN public.issues.level IS 'The level of the latest event: debug, info, warning, error or fatal.';

COMMENT ON COLUMN public.issues.status IS 'unresolved, resolved or ignored.';

COMMENT ON COLUMN public.issues.times_seen IS 'Events over the issue''s life, including those sampled out or cleaned up.';

COMMENT ON COLUMN public.issues.users_seen IS 'Distinct values of the sentry:user tag over the issue''s life.';

COMMENT ON COLUMN public.issues.first_seen IS 'The earliest event timestamp.';

COMMENT ON COLUMN public.issues.last_seen IS 'The latest event timestamp.';

COMMENT ON COLUMN public.issues.score IS 'log10(times_seen) * 600 + last_seen in epoch seconds.';

COMMENT ON COLUMN public.issues.first_release IS 'The release of the earliest event, if it named one.';

COMMENT ON COLUMN public.issues.first_release_at IS 'The timestamp of that event.';

COMMENT ON COLUMN public.issues.last_release IS 'The release of the latest event that named one.';

COMMENT ON COLUMN public.issues.last_release_at IS 'The timestamp of that event.';

COMMENT ON COLUMN public.issues.active_at IS 'When the issue last became unresolved.';

COMMENT ON COLUMN public.issues.regressed_at IS 'When an event reopened it. The next change of status clears this.';

COMMENT ON COLUMN public.issues.resolved_at IS 'When it was resolved, while it is.';

COMMENT ON COLUMN public.issues.resolution IS 'now, release or next_release, while it is resolved.';

COMMENT ON COLUMN public.issues.resolution_release IS 'The release with the fix; for next_release, the last one without it.';

COMMENT ON COLUMN public.issues.ignored_until IS 'When ignoring ends.';

COMMENT ON COLUMN public.issues.ignored_until_count IS 'The times_seen at which ignoring ends.';

COMMENT ON COLUMN public.issues.spare_event_id IS 'Under an event cap, the event that is kept only because it is the latest.';

COMMENT ON COLUMN public.issues.ignored_until_hourly IS 'The number of events within one hour of the clock at which it escalates, and ignoring ends.';

COMMENT ON COLUMN public.issues.escalated_at IS 'When it escalated while it was ignored. The next change of status clears this.';

COMMENT ON COLUMN public.issues.assignee_user_id IS 'The user that it is assigned to.';

COMMENT ON COLUMN public.issues.assignee_team_id IS 'The team that it is assigned to.';

COMMENT ON COLUMN public.issues.causes IS 'A line for each exception of the latest event, if it has several. Null until Errata has read that event.';

CREATE VIEW internal.tag_spans AS
 SELECT i.project_id,
    c.issue_id,
    c.key,
    c.value,
    c.times_seen,
    c.first_seen,
    c.last_seen
   FROM (internal.tag_counts c
     LEFT JOIN public.issues i ON ((i.id = c.issue_id)))
UNION ALL
 SELECT b.project_id,
    b.issue_id,
    (k.key COLLATE "C") AS key,
    (v.value COLLATE "C") AS value,
    (1)::bigint AS times_seen,
    v."timestamp" AS first_seen,
    v."timestamp" AS last_seen
   FROM internal.event_blocks b,
    LATERAL jsonb_each(b.uncounted_tags) k(key, value),
    LATERAL ( SELECT jsonb_array_elements_text(k.value) AS value,
            unnest(b.timestamps) AS "timestamp") v
  WHERE ((v.value IS NOT NULL) AND internal.warn_of_upgrade());

CREATE TABLE internal.team_members (
    team_id bigint NOT NULL,
    user_id bigint NOT NULL,
    role text DEFAULT 'member'::text NOT NULL,
    from_group boolean DEFAULT false NOT NULL,
    CONSTRAINT team_members_role_check CHECK ((role = ANY (ARRAY['member'::text, 'maintainer'::text])))
);

CREATE TABLE internal.thinned_issues (
    issue_id bigint NOT NULL,
    project_id bigint NOT NULL,
    cutoff timestamp with time zone NOT NULL
);

CREATE TABLE internal.token_projects (
    token_id bigint NOT NULL,
    project_id bigint NOT NULL
);

CREATE TABLE internal.uptime (
    id uuid NOT NULL,
    spool text NOT NULL,
    since timestamp with time zone NOT NULL,
    until timestamp with time zone NOT NULL,
    spooled jsonb NOT NULL,
    stopped boolean NOT NULL
);

CREATE TABLE internal.users (
    id bigint NOT NULL,
    email text NOT NULL,
    role text NOT NULL,
    password_hash text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    last_login_at timestamp with time zone,
    oidc_issuer text,
    oidc_subject text,
    oidc_lapses_at timestamp with time zone,
    self_registered boolean DEFAULT false NOT NULL,
    email_unverified boolean DEFAULT false NOT NULL,
    CONSTRAINT users_check CHECK (((oidc_issuer IS NULL) = (oidc_subject IS NULL))),
    CONSTRAINT users_role_check CHECK ((role = ANY (ARRAY['admin'::text, 'member'::text])))
);

ALTER TABLE internal.users ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.users_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE VIEW public.attachments AS
 SELECT a.id,
    a.project_id,
    a.event_id,
    m.issue_id,
    a.received_at,
    a.name,
    a.content_type,
    a.size,
    a.sha1
   FROM (internal.attachment_rows a
     LEFT JOIN internal.event_rows m USING (project_id, event_id));

COMMENT ON VIEW public.attachments IS 'Files sent with events, without their content.';

COMMENT ON COLUMN public.attachments.size IS 'Bytes.';

CREATE TABLE public.audit_log (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    project text,
    details jsonb NOT NULL
);

COMMENT ON TABLE public.audit_log IS 'Logins, and who changed, deleted, exported or erased what.';

COMMENT ON COLUMN public.audit_log.id IS 'It rises with each entry.';

COMMENT ON COLUMN public.audit_log.created_at IS 'When it was done.';

COMMENT ON COLUMN public.audit_log.actor IS 'A user''s email, a token, or the command line.';

COMMENT ON COLUMN public.audit_log.action IS 'What was done, such as team.grant.';

COMMENT ON COLUMN public.audit_log.project IS 'The slug of the project that it concerned, if any.';

COMMENT ON COLUMN public.audit_log.details IS 'What it was done to. It holds no secret.';

ALTER TABLE public.audit_log ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.audit_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE VIEW public.check_ins AS
 SELECT check_ins.id,
    check_ins.project_id,
    check_ins.monitor_id,
    check_ins.check_in_id,
    check_ins.status,
    check_ins.started_at,
    check_ins.duration,
    COALESCE((check_ins.opening ->> 'traceId'::text), (check_ins.closing ->> 'traceId'::text)) AS trace_id,
    COALESCE((check_ins.opening ->> 'release'::text), (check_ins.closing ->> 'release'::text)) AS release
   FROM internal.check_ins;

COMMENT ON VIEW public.check_ins IS 'A run of a monitor, or a run that was missed.';

COMMENT ON COLUMN public.check_ins.status IS 'in_progress, ok, error, missed, timeout, or unknown if its end may have been lost while Errata was down.';

COMMENT ON COLUMN public.check_ins.started_at IS 'For a missed run, when it was due.';

COMMENT ON COLUMN public.check_ins.duration IS 'In seconds.';

CREATE TABLE public.deploys (
    id bigint NOT NULL,
    release_id bigint NOT NULL,
    environment text NOT NULL,
    name text,
    url text,
    started_at timestamp with time zone,
    finished_at timestamp with time zone NOT NULL
);

COMMENT ON TABLE public.deploys IS 'When a release went to an environment.';

COMMENT ON COLUMN public.deploys.id IS 'A deploy of several projects has one id, and a row for the release of each.';

CREATE TABLE public.hourly_counts (
    project_id bigint NOT NULL,
    issue_id bigint NOT NULL,
    hour timestamp with time zone NOT NULL,
    count bigint NOT NULL,
    release text NOT NULL COLLATE pg_catalog."C",
    environment text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='70');

COMMENT ON TABLE public.hourly_counts IS 'Events by issue, hour, release and environment, sampled or not.';

COMMENT ON COLUMN public.hourly_counts.hour IS 'The hour of the event timestamp.';

COMMENT ON COLUMN public.hourly_counts.release IS 'Empty where the events named none.';

COMMENT ON COLUMN public.hourly_counts.environment IS 'Empty where the events named none.';

CREATE VIEW public.environment_hourly_counts AS
 SELECT hourly_counts.project_id,
    hourly_counts.environment,
    hourly_counts.hour,
    (sum(hourly_counts.count))::bigint AS count
   FROM public.hourly_counts
  WHERE (hourly_counts.environment <> ''::text)
  GROUP BY hourly_counts.project_id, hourly_counts.environment, hourly_counts.hour;

COMMENT ON VIEW public.environment_hourly_counts IS 'Events by environment and hour.';

CREATE TABLE public.environments (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    first_seen timestamp with time zone NOT NULL,
    last_seen timestamp with time zone NOT NULL
)
WITH (fillfactor='70');

COMMENT ON TABLE public.environments IS 'Environments named by events.';

ALTER TABLE public.environments ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.environments_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE VIEW public.event_mappings AS
 SELECT event_rows.project_id,
    event_rows.event_id,
    event_rows.issue_id,
    event_rows.received_at
   FROM internal.event_rows;

COMMENT ON VIEW public.event_mappings IS 'Every event id that was counted, sampled out or not, and its issue.';

COMMENT ON COLUMN public.event_mappings.received_at IS 'When the event arrived.';

CREATE VIEW public.event_tags AS
 SELECT e.project_id,
    e.event_id,
    e.issue_id,
    t.key,
    t.value
   FROM public.events e,
    LATERAL jsonb_each_text(e.tags) t(key, value);

COMMENT ON VIEW public.event_tags IS 'One row for each tag of each stored event, derived tags included.';

CREATE TABLE public.issue_activity (
    id bigint NOT NULL,
    issue_id bigint NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    type text NOT NULL,
    actor text,
    data jsonb DEFAULT '{}'::jsonb NOT NULL,
    user_id bigint
);

COMMENT ON TABLE public.issue_activity IS 'Changes to issues, and comments.';

COMMENT ON COLUMN public.issue_activity.type IS 'resolved, auto_resolved, ignored, unignored, escalated, reopened, regressed, assigned, unassigned, merged, unmerged, succeeded, superseded, linked or comment.';

COMMENT ON COLUMN public.issue_activity.actor IS 'Who did it; null for Errata itself.';

COMMENT ON COLUMN public.issue_activity.data IS 'Details, such as release, text or url.';

COMMENT ON COLUMN public.issue_activity.user_id IS 'For a comment or an assignment, the user who made it.';

ALTER TABLE public.issue_activity ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.issue_activity_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.issue_hashes (
    project_id bigint NOT NULL,
    hash uuid NOT NULL,
    issue_id bigint,
    discard_id bigint,
    version integer NOT NULL,
    source text NOT NULL,
    parts json NOT NULL,
    CONSTRAINT issue_hashes_check CHECK (((issue_id IS NULL) <> (discard_id IS NULL)))
);

COMMENT ON TABLE public.issue_hashes IS 'The grouping hashes that lead to each issue.';

COMMENT ON COLUMN public.issue_hashes.discard_id IS 'Set in place of issue_id where events with this hash are discarded.';

COMMENT ON COLUMN public.issue_hashes.version IS 'The version of the grouping rules that made the hash.';

COMMENT ON COLUMN public.issue_hashes.source IS 'What was hashed: app frames, all frames, a message, a fingerprint and so on.';

COMMENT ON COLUMN public.issue_hashes.parts IS 'The strings that were hashed.';

CREATE VIEW public.issue_hourly_counts AS
 SELECT hourly_counts.project_id,
    hourly_counts.issue_id,
    hourly_counts.hour,
    (sum(hourly_counts.count))::bigint AS count
   FROM public.hourly_counts
  GROUP BY hourly_counts.project_id, hourly_counts.issue_id, hourly_counts.hour;

COMMENT ON VIEW public.issue_hourly_counts IS 'Events by issue and hour.';

CREATE TABLE public.issue_releases (
    project_id bigint NOT NULL,
    issue_id bigint NOT NULL,
    times_seen bigint NOT NULL,
    first_seen timestamp with time zone NOT NULL,
    last_seen timestamp with time zone NOT NULL,
    release text NOT NULL COLLATE pg_catalog."C",
    environment text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='70');

COMMENT ON TABLE public.issue_releases IS 'How often and when an issue was seen in each release and environment.';

COMMENT ON COLUMN public.issue_releases.release IS 'Empty where the events named none.';

COMMENT ON COLUMN public.issue_releases.environment IS 'Empty where the events named none.';

CREATE VIEW public.issue_tags AS
 SELECT tag_spans.issue_id,
    (tag_spans.key COLLATE "default") AS key,
    (tag_spans.value COLLATE "default") AS value,
    (sum(tag_spans.times_seen))::bigint AS times_seen,
    min(tag_spans.first_seen) AS first_seen,
    max(tag_spans.last_seen) AS last_seen
   FROM internal.tag_spans
  GROUP BY tag_spans.issue_id, (tag_spans.key COLLATE "default"), (tag_spans.value COLLATE "default");

COMMENT ON VIEW public.issue_tags IS 'How often an issue had each tag value, sampled or not.';

COMMENT ON COLUMN public.issue_tags.times_seen IS 'Events with this value.';

ALTER TABLE public.issues ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.issues_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE VIEW public.monitors AS
 SELECT m.id,
    m.project_id,
    m.slug,
    m.environment,
        CASE
            WHEN c.paused THEN 'paused'::text
            ELSE m.health
        END AS status,
    m.last_check_in,
    m.next_due,
    c.schedule,
    c.timezone,
    c.checkin_margin,
    c.max_runtime,
    c.failure_issue_threshold,
    c.recovery_threshold,
    c.config_error,
    m.created_at,
    ( SELECT h.issue_id
           FROM public.issue_hashes h
          WHERE ((h.project_id = m.project_id) AND (h.hash = m.issue_hash))) AS issue_id
   FROM (internal.monitors m
     JOIN internal.monitor_configs c USING (project_id, slug));

COMMENT ON VIEW public.monitors IS 'A scheduled job in one environment.';

COMMENT ON COLUMN public.monitors.status IS 'waiting, ok, error or paused.';

COMMENT ON COLUMN public.monitors.schedule IS 'A crontab, or an interval such as "every 2 hours". Null until one is set.';

COMMENT ON COLUMN public.monitors.checkin_margin IS 'The minutes by which a run may start late.';

COMMENT ON COLUMN public.monitors.max_runtime IS 'The minutes that a run may take.';

COMMENT ON COLUMN public.monitors.config_error IS 'Why the latest monitor_config was not taken.';

CREATE TABLE public.outcomes (
    project_id bigint NOT NULL,
    hour timestamp with time zone NOT NULL,
    outcome text NOT NULL,
    reason text NOT NULL,
    count bigint NOT NULL,
    category text DEFAULT 'error'::text NOT NULL
)
WITH (fillfactor='70');

COMMENT ON TABLE public.outcomes IS 'What became of every item that clients sent, by hour.';

COMMENT ON COLUMN public.outcomes.hour IS 'The hour of receipt.';

COMMENT ON COLUMN public.outcomes.outcome IS 'stored, duplicate, filtered, rate_limited, invalid or unsupported; client_discard counts events that an SDK says it never sent.';

COMMENT ON COLUMN public.outcomes.reason IS 'The kind of item when stored or unsupported; otherwise the filter, limit or fault.';

COMMENT ON COLUMN public.outcomes.count IS 'How many items.';

COMMENT ON COLUMN public.outcomes.category IS 'Sentry''s data category of the items, such as error, attachment or feedback.';

CREATE VIEW public.project_hourly_counts AS
 SELECT hourly_counts.project_id,
    hourly_counts.hour,
    (sum(hourly_counts.count))::bigint AS count
   FROM public.hourly_counts
  GROUP BY hourly_counts.project_id, hourly_counts.hour;

COMMENT ON VIEW public.project_hourly_counts IS 'Events by project and hour.';

CREATE TABLE public.projects (
    id bigint NOT NULL,
    slug text NOT NULL,
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    first_event_at timestamp with time zone,
    platform text,
    CONSTRAINT projects_id_check CHECK ((id > 0))
);

COMMENT ON TABLE public.projects IS 'One row for each project.';

COMMENT ON COLUMN public.projects.id IS 'The number at the end of the DSN.';

COMMENT ON COLUMN public.projects.slug IS 'The name used in commands, URLs and short ids.';

COMMENT ON COLUMN public.projects.name IS 'The name as it was typed.';

COMMENT ON COLUMN public.projects.created_at IS 'When the project was made.';

COMMENT ON COLUMN public.projects.first_event_at IS 'When its first event arrived.';

COMMENT ON COLUMN public.projects.platform IS 'A label that was set through the API, such as python-django.';

CREATE TABLE public.release_commits (
    release_id bigint NOT NULL,
    "position" integer NOT NULL,
    commit_id text NOT NULL,
    repository text,
    message text,
    author_name text,
    author_email text,
    committed_at timestamp with time zone NOT NULL
);

COMMENT ON TABLE public.release_commits IS 'The commits that were sent with a release.';

COMMENT ON COLUMN public.release_commits."position" IS '0 for the newest commit of the release.';

COMMENT ON COLUMN public.release_commits.commit_id IS 'The commit''s hash.';

COMMENT ON COLUMN public.release_commits.committed_at IS 'The commit''s own time, or else when it was sent.';

CREATE VIEW public.release_health AS
 SELECT session_counts.project_id,
    session_counts.release,
    session_counts.environment,
    session_counts.hour,
    session_counts.sessions,
    session_counts.errored,
    session_counts.unhandled,
    session_counts.abnormal,
    session_counts.crashed
   FROM internal.session_counts;

COMMENT ON VIEW public.release_health IS 'Sessions by release, environment and hour. A session is in at most one of errored, unhandled, abnormal and crashed.';

COMMENT ON COLUMN public.release_health.project_id IS 'The project that the sessions were sent to.';

COMMENT ON COLUMN public.release_health.release IS 'The version of their release.';

COMMENT ON COLUMN public.release_health.environment IS 'Their environment, or an empty string.';

COMMENT ON COLUMN public.release_health.hour IS 'The hour in which they began.';

COMMENT ON COLUMN public.release_health.sessions IS 'How many there were, of any status.';

COMMENT ON COLUMN public.release_health.errored IS 'Those that had only handled errors.';

COMMENT ON COLUMN public.release_health.unhandled IS 'Those that had an unhandled error, which did not end the program.';

COMMENT ON COLUMN public.release_health.abnormal IS 'Those that ended in an unknown way, such as a frozen app that was killed.';

COMMENT ON COLUMN public.release_health.crashed IS 'Those that ended in a crash.';

CREATE VIEW public.release_hourly_counts AS
 SELECT hourly_counts.project_id,
    hourly_counts.release,
    hourly_counts.hour,
    (sum(hourly_counts.count))::bigint AS count
   FROM public.hourly_counts
  WHERE (hourly_counts.release <> ''::text)
  GROUP BY hourly_counts.project_id, hourly_counts.release, hourly_counts.hour;

COMMENT ON VIEW public.release_hourly_counts IS 'Events by release and hour.';

CREATE TABLE public.releases (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    version text NOT NULL COLLATE pg_catalog."C",
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    first_seen timestamp with time zone,
    last_seen timestamp with time zone,
    released_at timestamp with time zone,
    ref text,
    url text,
    declared boolean DEFAULT true NOT NULL
)
WITH (fillfactor='70');

COMMENT ON TABLE public.releases IS 'Versions named by events or created through the API.';

COMMENT ON COLUMN public.releases.created_at IS 'When Errata first heard of it.';

COMMENT ON COLUMN public.releases.first_seen IS 'Its earliest event; null while it has none.';

COMMENT ON COLUMN public.releases.last_seen IS 'Its latest event.';

COMMENT ON COLUMN public.releases.released_at IS 'When it was finalized.';

COMMENT ON COLUMN public.releases.declared IS 'True if it was made through the API. Cleanup removes any other once no event or issue names it.';

ALTER TABLE public.releases ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.releases_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE VIEW public.sentry_environment AS
 SELECT e.id,
    e.project_id,
    e.name,
    e.first_seen AS date_added
   FROM (public.environments e
     LEFT JOIN public.projects p ON ((p.id = e.project_id)));

COMMENT ON VIEW public.sentry_environment IS 'Sentry 8''s name for environments.';

CREATE VIEW public.sentry_eventmapping AS
 SELECT hashtextextended((m.event_id)::text, m.project_id) AS id,
    m.project_id,
    m.issue_id AS group_id,
    replace((m.event_id)::text, '-'::text, ''::text) AS event_id,
    m.received_at AS date_added
   FROM (internal.event_rows m
     LEFT JOIN public.projects p ON ((p.id = m.project_id)));

COMMENT ON VIEW public.sentry_eventmapping IS 'Sentry 8''s name for event_mappings.';

CREATE VIEW public.sentry_eventtag AS
 SELECT hashtextextended(t.key, e.id) AS id,
    e.project_id,
    e.issue_id AS group_id,
    e.id AS event_id,
    hashtextextended(t.key, e.project_id) AS key_id,
    hashtextextended(((t.key || '='::text) || t.value), e.project_id) AS value_id,
    e.received_at AS date_added
   FROM public.events e,
    LATERAL jsonb_each_text(e.tags) t(key, value);

COMMENT ON VIEW public.sentry_eventtag IS 'Sentry 8''s name for event_tags. event_id is sentry_message.id.';

CREATE VIEW public.sentry_filterkey AS
 SELECT k.id,
    k.project_id,
    k.key,
    NULL::text AS label,
    COALESCE(v.count, (0)::bigint) AS values_seen,
    0 AS status
   FROM (( SELECT hashtextextended(tag_keys.key, tag_keys.project_id) AS id,
            tag_keys.project_id,
            (tag_keys.key COLLATE "default") AS key
           FROM internal.tag_keys) k
     LEFT JOIN ( SELECT seen.project_id,
            seen.id,
            count(*) AS count
           FROM ( SELECT DISTINCT tags.project_id,
                    tags.id,
                    hashtextextended(tags.value, (0)::bigint) AS hashtextextended
                   FROM ( SELECT i.project_id,
                            hashtextextended(c.key, i.project_id) AS id,
                            c.value
                           FROM (internal.tag_counts c
                             JOIN public.issues i ON ((i.id = c.issue_id)))
                        UNION ALL
                         SELECT b.project_id,
                            hashtextextended((k_1.key COLLATE "C"), b.project_id) AS hashtextextended,
                            (jsonb_array_elements_text(k_1.value) COLLATE "C") AS jsonb_array_elements_text
                           FROM internal.event_blocks b,
                            LATERAL jsonb_each(b.uncounted_tags) k_1(key, value)
                          WHERE internal.warn_of_upgrade()) tags
                  WHERE (tags.value IS NOT NULL)) seen
          GROUP BY seen.project_id, seen.id) v USING (project_id, id));

COMMENT ON VIEW public.sentry_filterkey IS 'Tag keys by project, as in Sentry 8. Summed on reading.';

CREATE VIEW public.sentry_filtervalue AS
 SELECT hashtextextended(((t.key || '='::text) || t.value), t.project_id) AS id,
    t.project_id,
    (t.key COLLATE "default") AS key,
    (t.value COLLATE "default") AS value,
    (sum(t.times_seen))::bigint AS times_seen,
    min(t.first_seen) AS first_seen,
    max(t.last_seen) AS last_seen
   FROM internal.tag_spans t
  GROUP BY t.project_id, t.key, t.value;

COMMENT ON VIEW public.sentry_filtervalue IS 'Tag values by project, as in Sentry 8. Summed on reading.';

CREATE VIEW public.sentry_groupedmessage AS
 SELECT i.id,
    i.project_id,
    COALESCE(i.logger, ''::text) AS logger,
    (array_position(ARRAY['debug'::text, 'info'::text, 'warning'::text, 'error'::text, 'fatal'::text], i.level) * 10) AS level,
    rtrim(((i.title || ' '::text) || i.culprit)) AS message,
    i.culprit AS view,
    (array_position(ARRAY['unresolved'::text, 'resolved'::text, 'ignored'::text], i.status) - 1) AS status,
    i.times_seen,
    i.first_seen,
    i.last_seen,
    i.active_at,
    i.resolved_at,
    r.id AS first_release_id,
    i.score,
    i.number AS short_id,
    i.platform,
    ( SELECT count(*) AS count
           FROM public.issue_activity a
          WHERE ((a.issue_id = i.id) AND (a.type = 'comment'::text))) AS num_comments
   FROM (public.issues i
     LEFT JOIN public.releases r ON (((r.project_id = i.project_id) AND (r.version = i.first_release))));

COMMENT ON VIEW public.sentry_groupedmessage IS 'Sentry 8''s name for issues. status: 0 unresolved, 1 resolved, 2 ignored. level: 10 to 50.';

CREATE VIEW public.sentry_grouprelease AS
 SELECT hashtextextended(((r.id || '/'::text) || i.environment), i.issue_id) AS id,
    i.project_id,
    i.issue_id AS group_id,
    r.id AS release_id,
    i.environment,
    i.first_seen,
    i.last_seen
   FROM (public.issue_releases i
     JOIN public.releases r ON (((r.project_id = i.project_id) AND (r.version = i.release))));

COMMENT ON VIEW public.sentry_grouprelease IS 'Sentry 8''s name for issue_releases.';

CREATE VIEW public.sentry_message AS
 SELECT e.id,
    e.project_id,
    e.issue_id AS group_id,
    replace((e.event_id)::text, '-'::text, ''::text) AS message_id,
    e.title AS message,
    e."timestamp" AS datetime,
    e.platform
   FROM (public.events e
     LEFT JOIN public.projects p ON ((p.id = e.project_id)));

COMMENT ON VIEW public.sentry_message IS 'Sentry 8''s name for events.';

CREATE VIEW public.sentry_messagefiltervalue AS
 SELECT hashtextextended(((t.key || '='::text) || t.value), t.issue_id) AS id,
    t.project_id,
    t.issue_id AS group_id,
    (t.key COLLATE "default") AS key,
    (t.value COLLATE "default") AS value,
    (sum(t.times_seen))::bigint AS times_seen,
    min(t.first_seen) AS first_seen,
    max(t.last_seen) AS last_seen
   FROM internal.tag_spans t
  GROUP BY t.project_id, t.issue_id, t.key, t.value;

COMMENT ON VIEW public.sentry_messagefiltervalue IS 'Sentry 8''s name for issue_tags.';

CREATE VIEW public.sentry_project AS
 SELECT p.id,
    (1)::bigint AS organization_id,
    p.name,
    p.slug,
    0 AS status,
    p.first_event_at AS first_event,
    p.created_at AS date_added
   FROM (public.projects p
     LEFT JOIN internal.project_state s ON ((s.project_id = p.id)));

COMMENT ON VIEW public.sentry_project IS 'Sentry 8''s name for projects.';

CREATE VIEW public.sentry_release AS
 SELECT r.id,
    r.project_id,
    r.version,
    r.ref,
    r.url,
    r.created_at AS date_added,
    r.released_at AS date_released,
    COALESCE(n.count, (0)::bigint) AS new_groups
   FROM (public.releases r
     LEFT JOIN ( SELECT issues.project_id,
            issues.first_release,
            count(*) AS count
           FROM public.issues
          GROUP BY issues.project_id, issues.first_release) n ON (((n.project_id = r.project_id) AND (n.first_release = r.version))));

COMMENT ON VIEW public.sentry_release IS 'Sentry 8''s name for releases.';

CREATE VIEW public.user_reports AS
 SELECT r.id,
    r.project_id,
    r.event_id,
    m.issue_id,
    r.received_at,
    r.name,
    r.email,
    r.comments,
    r.report_id,
    r.url,
    COALESCE(r.release, m.release) AS release,
    COALESCE(r.environment, m.environment) AS environment,
    r.user_data,
    r.tags
   FROM (internal.reports r
     LEFT JOIN internal.event_rows m USING (project_id, event_id));

COMMENT ON VIEW public.user_reports IS 'What people wrote about an error.';

COMMENT ON COLUMN public.user_reports.issue_id IS 'Null until the event arrives, and for feedback that names no event.';

COMMENT ON COLUMN public.user_reports.report_id IS 'The id that the SDK reported. Its screenshot has this as its event_id in attachments.';

COMMENT ON COLUMN public.user_reports.url IS 'The page on which it was written.';

COMMENT ON COLUMN public.user_reports.release IS 'Its own, or else that of its event.';

COMMENT ON COLUMN public.user_reports.environment IS 'Its own, or else that of its event.';

COMMENT ON COLUMN public.user_reports.user_data IS 'The user that the application had set.';

COMMENT ON COLUMN public.user_reports.tags IS 'Its own and derived tags as one object.';

CREATE VIEW public.sentry_userreport AS
 SELECT user_reports.id,
    user_reports.project_id,
    user_reports.issue_id AS group_id,
    replace((user_reports.event_id)::text, '-'::text, ''::text) AS event_id,
    user_reports.name,
    user_reports.email,
    user_reports.comments,
    user_reports.received_at AS date_added
   FROM public.user_reports;

COMMENT ON VIEW public.sentry_userreport IS 'Sentry 8''s name for user_reports.';

CREATE TABLE public.team_projects (
    team_id bigint NOT NULL,
    project_id bigint NOT NULL
);

COMMENT ON TABLE public.team_projects IS 'The projects that each team was granted.';

COMMENT ON COLUMN public.team_projects.team_id IS 'The team.';

CREATE TABLE public.teams (
    id bigint NOT NULL,
    slug text NOT NULL,
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);

COMMENT ON TABLE public.teams IS 'One row for each team.';

COMMENT ON COLUMN public.teams.id IS 'The number by which other tables name the team.';

COMMENT ON COLUMN public.teams.slug IS 'The name used in commands and URLs.';

COMMENT ON COLUMN public.teams.name IS 'The name as it was typed.';

COMMENT ON COLUMN public.teams.created_at IS 'When the team was made.';

ALTER TABLE public.teams ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.teams_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

ALTER TABLE ONLY internal.alert_deliveries
    ADD CONSTRAINT alert_deliveries_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.alert_watches
    ADD CONSTRAINT alert_watches_pkey PRIMARY KEY (alert_id, issue_id);

ALTER TABLE ONLY internal.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.api_tokens
    ADD CONSTRAINT api_tokens_hash_key UNIQUE (hash);

ALTER TABLE ONLY internal.api_tokens
    ADD CONSTRAINT api_tokens_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.attachment_rows
    ADD CONSTRAINT attachment_rows_blob_key_key UNIQUE (blob_key);

ALTER TABLE ONLY internal.attachment_rows
    ADD CONSTRAINT attachment_rows_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.attachment_rows
    ADD CONSTRAINT attachment_rows_project_id_event_id_name_sha1_key UNIQUE (project_id, event_id, name, sha1);

ALTER TABLE ONLY internal.blob_store_users
    ADD CONSTRAINT blob_store_users_pkey PRIMARY KEY (store_id, is_worker);

ALTER TABLE ONLY internal.blob_trash
    ADD CONSTRAINT blob_trash_pkey PRIMARY KEY (key);

ALTER TABLE ONLY internal.blobs
    ADD CONSTRAINT blobs_pkey PRIMARY KEY (key);

ALTER TABLE ONLY internal.blobs_to_copy
    ADD CONSTRAINT blobs_to_copy_pkey PRIMARY KEY (key);

ALTER TABLE ONLY internal.bundle_chunks
    ADD CONSTRAINT bundle_chunks_pkey PRIMARY KEY (sha1);

ALTER TABLE ONLY internal.bundle_files
    ADD CONSTRAINT bundle_files_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.bundle_packs
    ADD CONSTRAINT bundle_packs_pkey PRIMARY KEY (blob_key);

ALTER TABLE ONLY internal.bundles
    ADD CONSTRAINT bundles_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.bundles
    ADD CONSTRAINT bundles_project_id_release_dist_checksum_key UNIQUE (project_id, release, dist, checksum);

ALTER TABLE ONLY internal.check_ins
    ADD CONSTRAINT check_ins_monitor_id_check_in_id_key UNIQUE (monitor_id, check_in_id);

ALTER TABLE ONLY internal.check_ins
    ADD CONSTRAINT check_ins_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.chore_lease
    ADD CONSTRAINT chore_lease_pkey PRIMARY KEY (only_row);

ALTER TABLE ONLY internal.commit_fixes
    ADD CONSTRAINT commit_fixes_pkey PRIMARY KEY (project_id, commit_id, short_id);

ALTER TABLE ONLY internal.counted_sessions
    ADD CONSTRAINT counted_sessions_pkey PRIMARY KEY (project_id, hour, first_key);

ALTER TABLE ONLY internal.crash_free_breaches
    ADD CONSTRAINT crash_free_breaches_pkey PRIMARY KEY (alert_id, release, environment);

ALTER TABLE ONLY internal.discarded_issues
    ADD CONSTRAINT discarded_issues_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.disk_refusals
    ADD CONSTRAINT disk_refusals_pkey PRIMARY KEY (project_id);

ALTER TABLE ONLY internal.erasures
    ADD CONSTRAINT erasures_pkey PRIMARY KEY (project_id, digest);

ALTER TABLE ONLY internal.event_blocks
    ADD CONSTRAINT event_blocks_pkey PRIMARY KEY (issue_id, id, day);

ALTER TABLE ONLY internal.event_rows
    ADD CONSTRAINT event_rows_pkey PRIMARY KEY (event_id, project_id);

ALTER TABLE ONLY internal.event_templates
    ADD CONSTRAINT event_templates_pkey PRIMARY KEY (project_id, id, day);

ALTER TABLE ONLY internal.failed_events
    ADD CONSTRAINT failed_events_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.first_run_links
    ADD CONSTRAINT first_run_links_pkey PRIMARY KEY (token_hash);

ALTER TABLE ONLY internal.form_submissions
    ADD CONSTRAINT form_submissions_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.github_deliveries
    ADD CONSTRAINT github_deliveries_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.github_deliveries
    ADD CONSTRAINT github_deliveries_project_id_delivery_id_key UNIQUE (project_id, delivery_id);

ALTER TABLE ONLY internal.github_links
    ADD CONSTRAINT github_links_pkey PRIMARY KEY (issue_id, name);

ALTER TABLE ONLY internal.github_repositories
    ADD CONSTRAINT github_repositories_pkey PRIMARY KEY (project_id, name);

ALTER TABLE ONLY internal.imported_issues
    ADD CONSTRAINT imported_issues_pkey PRIMARY KEY (project_id, sentry_id);

ALTER TABLE ONLY internal.imported_items
    ADD CONSTRAINT imported_items_pkey PRIMARY KEY (item);

ALTER TABLE ONLY internal.installation
    ADD CONSTRAINT installation_pkey PRIMARY KEY (only_row);

ALTER TABLE ONLY internal.issue_redirects
    ADD CONSTRAINT issue_redirects_pkey PRIMARY KEY (old_id);

ALTER TABLE ONLY internal.issue_redirects
    ADD CONSTRAINT issue_redirects_short_id_key UNIQUE (short_id);

ALTER TABLE ONLY internal.issue_users
    ADD CONSTRAINT issue_users_pkey PRIMARY KEY (issue_id, user_hash);

ALTER TABLE ONLY internal.issues_to_rehash
    ADD CONSTRAINT issues_to_rehash_pkey PRIMARY KEY (project_id, issue_id);

ALTER TABLE ONLY internal.log_fields
    ADD CONSTRAINT log_fields_pkey PRIMARY KEY (project_id, name);

ALTER TABLE ONLY internal.login_attempts
    ADD CONSTRAINT login_attempts_pkey PRIMARY KEY (bucket_hash);

ALTER TABLE ONLY internal.login_links
    ADD CONSTRAINT login_links_pkey PRIMARY KEY (token_hash);

ALTER TABLE ONLY internal.monitor_configs
    ADD CONSTRAINT monitor_configs_pkey PRIMARY KEY (project_id, slug);

ALTER TABLE ONLY internal.monitors
    ADD CONSTRAINT monitors_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.monitors
    ADD CONSTRAINT monitors_project_id_slug_environment_key UNIQUE (project_id, slug, environment);

ALTER TABLE ONLY internal.notification_settings
    ADD CONSTRAINT notification_settings_pkey PRIMARY KEY (user_id);

ALTER TABLE ONLY internal.origin
    ADD CONSTRAINT origin_pkey PRIMARY KEY (only_row);

ALTER TABLE ONLY internal.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.packing
    ADD CONSTRAINT packing_pkey PRIMARY KEY (only_row);

ALTER TABLE ONLY internal.pending_notifications
    ADD CONSTRAINT pending_notifications_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.project_keys
    ADD CONSTRAINT project_keys_pkey PRIMARY KEY (key);

ALTER TABLE ONLY internal.project_state
    ADD CONSTRAINT project_state_pkey PRIMARY KEY (project_id);

ALTER TABLE ONLY internal.reports
    ADD CONSTRAINT reports_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.reports
    ADD CONSTRAINT reports_project_id_report_id_key UNIQUE (project_id, report_id);

ALTER TABLE ONLY internal.saved_batches
    ADD CONSTRAINT saved_batches_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.saved_searches
    ADD CONSTRAINT saved_searches_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.saved_searches
    ADD CONSTRAINT saved_searches_user_id_list_name_key UNIQUE (user_id, list, name);

ALTER TABLE ONLY internal.session_counts
    ADD CONSTRAINT session_counts_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.session_counts
    ADD CONSTRAINT session_counts_project_id_hour_release_environment_key UNIQUE (project_id, hour, release, environment);

ALTER TABLE ONLY internal.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (token_hash);

ALTER TABLE ONLY internal.tag_counts
    ADD CONSTRAINT tag_counts_pkey PRIMARY KEY (issue_id, key, value);

ALTER TABLE ONLY internal.tag_keys
    ADD CONSTRAINT tag_keys_pkey PRIMARY KEY (project_id, key);

ALTER TABLE ONLY internal.team_members
    ADD CONSTRAINT team_members_pkey PRIMARY KEY (team_id, user_id);

ALTER TABLE ONLY internal.thinned_issues
    ADD CONSTRAINT thinned_issues_pkey PRIMARY KEY (issue_id);

ALTER TABLE ONLY internal.token_projects
    ADD CONSTRAINT token_projects_pkey PRIMARY KEY (token_id, project_id);

ALTER TABLE ONLY internal.uptime
    ADD CONSTRAINT uptime_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.users
    ADD CONSTRAINT users_email_key UNIQUE (email);

ALTER TABLE ONLY internal.users
    ADD CONSTRAINT users_oidc_issuer_oidc_subject_key UNIQUE (oidc_issuer, oidc_subject);

ALTER TABLE ONLY internal.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.audit_log
    ADD CONSTRAINT audit_log_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.deploys
    ADD CONSTRAINT deploys_pkey PRIMARY KEY (release_id, id);

ALTER TABLE ONLY public.environments
    ADD CONSTRAINT environments_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.environments
    ADD CONSTRAINT environments_project_id_name_key UNIQUE (project_id, name);

ALTER TABLE ONLY public.hourly_counts
    ADD CONSTRAINT hourly_counts_pkey PRIMARY KEY (issue_id, hour, release, environment);

ALTER TABLE ONLY public.issue_activity
    ADD CONSTRAINT issue_activity_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.issue_hashes
    ADD CONSTRAINT issue_hashes_pkey PRIMARY KEY (project_id, hash);

ALTER TABLE ONLY public.issue_releases
    ADD CONSTRAINT issue_releases_pkey PRIMARY KEY (issue_id, release, environment);

ALTER TABLE ONLY public.issues
    ADD CONSTRAINT issues_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.issues
    ADD CONSTRAINT issues_short_id_key UNIQUE (short_id);

ALTER TABLE ONLY public.outcomes
    ADD CONSTRAINT outcomes_pkey PRIMARY KEY (project_id, hour, outcome, reason, category);

ALTER TABLE ONLY public.projects
    ADD CONSTRAINT projects_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.projects
    ADD CONSTRAINT projects_slug_key UNIQUE (slug);

ALTER TABLE ONLY public.release_commits
    ADD CONSTRAINT release_commits_pkey PRIMARY KEY (release_id, "position");

ALTER TABLE ONLY public.releases
    ADD CONSTRAINT releases_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.releases
    ADD CONSTRAINT releases_project_id_version_key UNIQUE (project_id, version);

ALTER TABLE ONLY public.team_projects
    ADD CONSTRAINT team_projects_pkey PRIMARY KEY (team_id, project_id);

ALTER TABLE ONLY public.teams
    ADD CONSTRAINT teams_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.teams
    ADD CONSTRAINT teams_slug_key UNIQUE (slug);

CREATE INDEX alert_deliveries_alert_id_id_idx ON internal.alert_deliveries USING btree (alert_id, id);

CREATE INDEX alert_deliveries_alert_id_idx ON internal.alert_deliveries USING btree (alert_id) WHERE (state = 'pending'::text);

CREATE INDEX alerts_project_id_idx ON internal.alerts USING btree (project_id);

CREATE INDEX api_tokens_user_id_idx ON internal.api_tokens USING btree (user_id);

CREATE INDEX blobs_to_copy_due_at_idx ON internal.blobs_to_copy USING btree (due_at);

CREATE INDEX bundle_files_bundle_id_idx ON internal.bundle_files USING btree (bundle_id);

CREATE INDEX bundle_files_debug_id_idx ON internal.bundle_files USING btree (debug_id) WHERE (debug_id IS NOT NULL);

CREATE INDEX bundle_files_release_url_idx ON internal.bundle_files USING btree (release, url);

CREATE INDEX bundle_packs_bundle_id_idx ON internal.bundle_packs USING btree (bundle_id);

CREATE INDEX bundles_project_id_uploaded_at_idx ON internal.bundles USING btree (project_id, uploaded_at);

CREATE INDEX check_ins_monitor_id_evaluated_concluded_at_idx ON internal.check_ins USING btree (monitor_id, evaluated, concluded_at);

CREATE INDEX check_ins_monitor_id_started_at_idx ON internal.check_ins USING btree (monitor_id, started_at);

CREATE INDEX check_ins_project_id_concluded_at_idx ON internal.check_ins USING btree (project_id, concluded_at);

CREATE INDEX check_ins_started ON internal.check_ins USING btree (monitor_id, started_at) WHERE (status <> 'missed'::text);

CREATE INDEX discarded_issues_project_id_idx ON internal.discarded_issues USING btree (project_id) WHERE (title_hash IS NOT NULL);

CREATE INDEX erasures_project_id_erased_at_idx ON internal.erasures USING btree (project_id, erased_at);

CREATE INDEX event_blocks_issue_id_idx ON ONLY internal.event_blocks USING btree (issue_id) WHERE (NOT counted);

CREATE INDEX event_blocks_uncounted_tags_idx ON ONLY internal.event_blocks USING gin (uncounted_tags jsonb_path_ops) WITH (gin_pending_list_limit='1024') WHERE counted;

CREATE INDEX event_blocks_uncounted_tags_idx1 ON ONLY internal.event_blocks USING gin (uncounted_tags jsonb_path_ops) WITH (gin_pending_list_limit='1024') WHERE (NOT counted);

CREATE INDEX event_blocks_unpacked ON ONLY internal.event_blocks USING btree (id) WHERE ((NOT counted) OR ((size < 32768) AND (cardinality(event_ids) < 64)));

CREATE INDEX event_rows_by_id ON internal.event_rows USING brin (id) WITH (autosummarize='on');

CREATE INDEX event_rows_by_issue ON internal.event_rows USING btree (issue_id, kept, "timestamp");

CREATE INDEX event_rows_by_receipt ON internal.event_rows USING btree (received_at);

CREATE INDEX form_submissions_expires_at_idx ON internal.form_submissions USING btree (expires_at);

CREATE INDEX github_links_name_idx ON internal.github_links USING btree (name);

CREATE INDEX imported_issues_issue_id_idx ON internal.imported_issues USING btree (issue_id);

CREATE INDEX issue_redirects_issue_id_idx ON internal.issue_redirects USING btree (issue_id);

CREATE INDEX login_attempts_expires_at_idx ON internal.login_attempts USING btree (expires_at);

CREATE INDEX login_links_user_id_idx ON internal.login_links USING btree (user_id);

CREATE INDEX monitors_evaluate_at_idx ON internal.monitors USING btree (evaluate_at);

CREATE INDEX outbox_busy_until_idx ON internal.outbox USING btree (busy_until) WHERE (busy_until IS NOT NULL);

CREATE INDEX outbox_topic_queue_id_id_idx ON internal.outbox USING btree (topic, queue_id, id);

CREATE INDEX pending_notifications_user_id_idx ON internal.pending_notifications USING btree (user_id);

CREATE INDEX reports_project_id_event_id_idx ON internal.reports USING btree (project_id, event_id);

CREATE INDEX reports_project_id_id_idx ON internal.reports USING btree (project_id, id);

CREATE INDEX sessions_user_id_idx ON internal.sessions USING btree (user_id);

CREATE INDEX tag_counts_key_value_idx ON internal.tag_counts USING btree (key, value);

CREATE INDEX team_members_user_id_idx ON internal.team_members USING btree (user_id);

CREATE INDEX token_projects_project_id_idx ON internal.token_projects USING btree (project_id);

CREATE INDEX issue_activity_issue_id_idx ON public.issue_activity USING btree (issue_id);

CREATE INDEX issue_hashes_by_throw_site ON public.issue_hashes USING btree (project_id, internal.throw_site((parts)::text)) WHERE (source = 'app'::text);

CREATE INDEX issue_hashes_issue_id_idx ON public.issue_hashes USING btree (issue_id);

CREATE INDEX issues_by_assignee ON public.issues USING btree (project_id, assignee_user_id, assignee_team_id) WHERE ((assignee_user_id IS NOT NULL) OR (assignee_team_id IS NOT NULL));

CREATE INDEX issues_ignored_until_idx ON public.issues USING btree (ignored_until) WHERE (ignored_until IS NOT NULL);

CREATE INDEX issues_project_id_idx ON public.issues USING btree (project_id);

CREATE INDEX team_projects_project_id_idx ON public.team_projects USING btree (project_id);

CREATE TRIGGER add_github_task AFTER INSERT OR UPDATE OF state ON internal.github_deliveries FOR EACH ROW WHEN ((new.state = 'queued'::text)) EXECUTE FUNCTION internal.add_github_task();

CREATE TRIGGER delete_report_attachments AFTER DELETE ON internal.reports REFERENCING OLD TABLE AS deleted FOR EACH STATEMENT EXECUTE FUNCTION internal.delete_report_attachments();

CREATE TRIGGER move_github_links AFTER INSERT ON internal.issue_redirects FOR EACH ROW EXECUTE FUNCTION internal.move_github_links();

CREATE TRIGGER note_blob_to_copy AFTER INSERT ON internal.attachment_rows FOR EACH ROW WHEN ((new.blob_key !~~ 'db/%'::text)) EXECUTE FUNCTION internal.note_blob_to_copy();

CREATE TRIGGER trash_blob AFTER DELETE ON internal.attachment_rows FOR EACH ROW WHEN ((old.blob_key IS NOT NULL)) EXECUTE FUNCTION internal.trash_blob();

CREATE TRIGGER trash_blob AFTER DELETE ON internal.bundle_chunks FOR EACH ROW EXECUTE FUNCTION internal.trash_blob();

CREATE TRIGGER trash_blob AFTER DELETE ON internal.bundle_packs FOR EACH ROW EXECUTE FUNCTION internal.trash_blob();

CREATE TRIGGER trash_blob AFTER DELETE ON internal.failed_events FOR EACH ROW WHEN ((old.blob_key IS NOT NULL)) EXECUTE FUNCTION internal.trash_blob();

CREATE TRIGGER delete_project_tasks AFTER DELETE ON public.projects FOR EACH ROW EXECUTE FUNCTION internal.delete_project_tasks();

ALTER TABLE ONLY internal.alert_deliveries
    ADD CONSTRAINT alert_deliveries_alert_id_fkey FOREIGN KEY (alert_id) REFERENCES internal.alerts(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.alert_watches
    ADD CONSTRAINT alert_watches_alert_id_fkey FOREIGN KEY (alert_id) REFERENCES internal.alerts(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.alerts
    ADD CONSTRAINT alerts_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.api_tokens
    ADD CONSTRAINT api_tokens_user_id_fkey FOREIGN KEY (user_id) REFERENCES internal.users(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.attachment_rows
    ADD CONSTRAINT attachment_rows_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.bundle_files
    ADD CONSTRAINT bundle_files_bundle_id_fkey FOREIGN KEY (bundle_id) REFERENCES internal.bundles(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.bundle_packs
    ADD CONSTRAINT bundle_packs_bundle_id_fkey FOREIGN KEY (bundle_id) REFERENCES internal.bundles(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.bundles
    ADD CONSTRAINT bundles_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.check_ins
    ADD CONSTRAINT check_ins_monitor_id_fkey FOREIGN KEY (monitor_id) REFERENCES internal.monitors(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.check_ins
    ADD CONSTRAINT check_ins_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.commit_fixes
    ADD CONSTRAINT commit_fixes_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.counted_sessions
    ADD CONSTRAINT counted_sessions_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.crash_free_breaches
    ADD CONSTRAINT crash_free_breaches_alert_id_fkey FOREIGN KEY (alert_id) REFERENCES internal.alerts(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.discarded_issues
    ADD CONSTRAINT discarded_issues_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.disk_refusals
    ADD CONSTRAINT disk_refusals_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.erasures
    ADD CONSTRAINT erasures_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.failed_events
    ADD CONSTRAINT failed_events_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.github_deliveries
    ADD CONSTRAINT github_deliveries_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.github_links
    ADD CONSTRAINT github_links_issue_id_fkey FOREIGN KEY (issue_id) REFERENCES public.issues(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.github_repositories
    ADD CONSTRAINT github_repositories_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.imported_issues
    ADD CONSTRAINT imported_issues_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.imported_items
    ADD CONSTRAINT imported_items_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.issue_redirects
    ADD CONSTRAINT issue_redirects_issue_id_fkey FOREIGN KEY (issue_id) REFERENCES public.issues(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.issues_to_rehash
    ADD CONSTRAINT issues_to_rehash_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.log_fields
    ADD CONSTRAINT log_fields_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.login_links
    ADD CONSTRAINT login_links_user_id_fkey FOREIGN KEY (user_id) REFERENCES internal.users(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.monitor_configs
    ADD CONSTRAINT monitor_configs_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.monitors
    ADD CONSTRAINT monitors_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.monitors
    ADD CONSTRAINT monitors_project_id_slug_fkey FOREIGN KEY (project_id, slug) REFERENCES internal.monitor_configs(project_id, slug) ON DELETE CASCADE;

ALTER TABLE ONLY internal.notification_settings
    ADD CONSTRAINT notification_settings_user_id_fkey FOREIGN KEY (user_id) REFERENCES internal.users(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.pending_notifications
    ADD CONSTRAINT pending_notifications_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.pending_notifications
    ADD CONSTRAINT pending_notifications_user_id_fkey FOREIGN KEY (user_id) REFERENCES internal.users(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.project_keys
    ADD CONSTRAINT project_keys_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.project_state
    ADD CONSTRAINT project_state_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.reports
    ADD CONSTRAINT reports_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.saved_searches
    ADD CONSTRAINT saved_searches_user_id_fkey FOREIGN KEY (user_id) REFERENCES internal.users(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.session_counts
    ADD CONSTRAINT session_counts_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.sessions
    ADD CONSTRAINT sessions_user_id_fkey FOREIGN KEY (user_id) REFERENCES internal.users(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.tag_keys
    ADD CONSTRAINT tag_keys_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.team_members
    ADD CONSTRAINT team_members_team_id_fkey FOREIGN KEY (team_id) REFERENCES public.teams(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.team_members
    ADD CONSTRAINT team_members_user_id_fkey FOREIGN KEY (user_id) REFERENCES internal.users(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.thinned_issues
    ADD CONSTRAINT thinned_issues_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.token_projects
    ADD CONSTRAINT token_projects_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.token_projects
    ADD CONSTRAINT token_projects_token_id_fkey FOREIGN KEY (token_id) REFERENCES internal.api_tokens(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.deploys
    ADD CONSTRAINT deploys_release_id_fkey FOREIGN KEY (release_id) REFERENCES public.releases(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.environments
    ADD CONSTRAINT environments_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.issue_activity
    ADD CONSTRAINT issue_activity_issue_id_fkey FOREIGN KEY (issue_id) REFERENCES public.issues(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.issue_activity
    ADD CONSTRAINT issue_activity_user_id_fkey FOREIGN KEY (user_id) REFERENCES internal.users(id) ON DELETE SET NULL;

ALTER TABLE ONLY public.issues
    ADD CONSTRAINT issues_assignee_team_id_fkey FOREIGN KEY (assignee_team_id) REFERENCES public.teams(id) ON DELETE SET NULL;

ALTER TABLE ONLY public.issues
    ADD CONSTRAINT issues_assignee_user_id_fkey FOREIGN KEY (assignee_user_id) REFERENCES internal.users(id) ON DELETE SET NULL;

ALTER TABLE ONLY public.release_commits
    ADD CONSTRAINT release_commits_release_id_fkey FOREIGN KEY (release_id) REFERENCES public.releases(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.releases
    ADD CONSTRAINT releases_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.team_projects
    ADD CONSTRAINT team_projects_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.team_projects
    ADD CONSTRAINT team_projects_team_id_fkey FOREIGN KEY (team_id) REFERENCES public.teams(id) ON DELETE CASCADE;
