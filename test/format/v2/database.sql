--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: internal; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA internal;


--
-- Name: add_github_task(); Type: FUNCTION; Schema: internal; Owner: -
--

CREATE FUNCTION internal.add_github_task() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO internal.outbox (project_id, topic, queue_id, payload)
  VALUES (NEW.project_id, 'github', NEW.project_id, to_json(NEW.id));
  RETURN NULL;
END $$;


--
-- Name: delete_project_tasks(); Type: FUNCTION; Schema: internal; Owner: -
--

CREATE FUNCTION internal.delete_project_tasks() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  DELETE FROM internal.outbox
  WHERE id IN (SELECT id FROM internal.outbox WHERE project_id = OLD.id FOR UPDATE SKIP LOCKED);
  RETURN NULL;
END $$;


--
-- Name: delete_report_attachments(); Type: FUNCTION; Schema: internal; Owner: -
--

CREATE FUNCTION internal.delete_report_attachments() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  DELETE FROM internal.attachment_rows a USING deleted r
  WHERE a.project_id = r.project_id AND a.event_id = r.report_id AND r.report_id IS DISTINCT FROM r.event_id
    AND NOT EXISTS (SELECT FROM internal.event_rows e WHERE e.project_id = a.project_id AND e.event_id = a.event_id);
  RETURN NULL;
END $$;


--
-- Name: ensure_day(date); Type: FUNCTION; Schema: internal; Owner: -
--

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


SET default_tablespace = '';

--
-- Name: event_blocks; Type: TABLE; Schema: internal; Owner: -
--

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


SET default_table_access_method = heap;

--
-- Name: tag_counts; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.tag_counts (
    issue_id bigint NOT NULL,
    times_seen bigint NOT NULL,
    first_seen timestamp with time zone NOT NULL,
    last_seen timestamp with time zone NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='70');


--
-- Name: tagged_events(text, text, boolean, bigint, timestamp with time zone); Type: FUNCTION; Schema: internal; Owner: -
--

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


--
-- Name: event_ids_with_tag(text, text, timestamp with time zone); Type: FUNCTION; Schema: internal; Owner: -
--

CREATE FUNCTION internal.event_ids_with_tag(key text, value text, since timestamp with time zone) RETURNS TABLE(project_id bigint, event_id uuid)
    LANGUAGE sql STABLE SECURITY DEFINER ROWS 100
    SET search_path TO ''
    BEGIN ATOMIC
 SELECT tagged_events.project_id,
     tagged_events.event_id
    FROM internal.tagged_events(event_ids_with_tag.key, event_ids_with_tag.value, false, NULL::bigint, event_ids_with_tag.since) tagged_events(project_id, event_id);
END;


--
-- Name: implied_category(text, text); Type: FUNCTION; Schema: internal; Owner: -
--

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


--
-- Name: move_github_links(); Type: FUNCTION; Schema: internal; Owner: -
--

CREATE FUNCTION internal.move_github_links() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO internal.github_links
  SELECT NEW.issue_id, name, changed_at FROM internal.github_links WHERE issue_id = NEW.old_id
  ON CONFLICT DO NOTHING;
  RETURN NULL;
END $$;


--
-- Name: note_blob_to_copy(); Type: FUNCTION; Schema: internal; Owner: -
--

CREATE FUNCTION internal.note_blob_to_copy() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO internal.blobs_to_copy SELECT NEW.blob_key FROM internal.installation WHERE NEW.received_at < copied_at
  ON CONFLICT DO NOTHING;
  RETURN NULL;
END $$;


--
-- Name: rehash_issues(); Type: PROCEDURE; Schema: internal; Owner: -
--

CREATE PROCEDURE internal.rehash_issues()
    LANGUAGE sql
    AS $$
  INSERT INTO internal.issues_to_rehash
  SELECT project_id, id FROM issues WHERE project_id IN (SELECT id FROM projects)
  UNION ALL SELECT project_id, id FROM internal.discarded_issues
  ON CONFLICT DO NOTHING;
  ANALYZE internal.issues_to_rehash;
$$;


--
-- Name: tags_at(text[], jsonb, integer); Type: FUNCTION; Schema: internal; Owner: -
--

CREATE FUNCTION internal.tags_at(counted text[], uncounted jsonb, place integer) RETURNS TABLE(tags text)
    LANGUAGE sql STABLE PARALLEL SAFE
    BEGIN ATOMIC
 SELECT (('{'::text || concat_ws(','::text, NULLIF(btrim((tags_at.counted)[tags_at.place], '{}'::text), ''::text), string_agg(pairs.pair, ','::text))) || '}'::text)
    FROM ( SELECT (((to_json(jsonb_each.key))::text || ':'::text) || NULLIF(((jsonb_each.value -> (tags_at.place - 1)))::text, 'null'::text)) AS "?column?"
            FROM jsonb_each(tags_at.uncounted) jsonb_each(key, value)) pairs(pair);
END;


--
-- Name: template_json(text); Type: FUNCTION; Schema: internal; Owner: -
--

CREATE FUNCTION internal.template_json(template text) RETURNS jsonb
    LANGUAGE sql STABLE COST 10000
    RETURN (format(template, VARIADIC ('"":0}'::text || ARRAY(SELECT (generate_series(2, (1 + ((octet_length(template) - octet_length(replace(template, '$s'::text, ''::text))) / 2))))::text AS generate_series))))::jsonb;


--
-- Name: throw_site(text); Type: FUNCTION; Schema: internal; Owner: -
--

CREATE FUNCTION internal.throw_site(parts text) RETURNS integer
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN hashtext(((split_part(parts, '","'::text, 1) || split_part(parts, '","'::text, '-1'::integer)) || CASE WHEN starts_with(split_part(parts, '","'::text, 2), 'value: '::text) THEN split_part(parts, '","'::text, 2) ELSE ''::text END));


--
-- Name: trash_blob(); Type: FUNCTION; Schema: internal; Owner: -
--

CREATE FUNCTION internal.trash_blob() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO internal.blob_trash VALUES (OLD.blob_key) ON CONFLICT DO NOTHING;
  RETURN NULL;
END $$;


--
-- Name: warn_of_upgrade(); Type: FUNCTION; Schema: internal; Owner: -
--

CREATE FUNCTION internal.warn_of_upgrade() RETURNS boolean
    LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
    AS $_$
BEGIN
  IF EXISTS (SELECT FROM pg_catalog.pg_class WHERE relname ~ '^event_rows_[0-9]{8}$' AND relnamespace::regnamespace::text = 'internal') THEN
    RAISE WARNING 'Errata is still upgrading its events, so older ones and their tags are missing from this result';
  END IF;
  RETURN true;
END $_$;


--
-- Name: event_rows; Type: TABLE; Schema: internal; Owner: -
--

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


--
-- Name: event_templates; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.event_templates (
    project_id bigint NOT NULL,
    id uuid NOT NULL,
    day date NOT NULL,
    template text NOT NULL
)
PARTITION BY RANGE (day);
ALTER TABLE ONLY internal.event_templates ALTER COLUMN template SET STORAGE MAIN;
ALTER TABLE ONLY internal.event_templates ALTER COLUMN template SET COMPRESSION lz4;


--
-- Name: rows_with_tags; Type: VIEW; Schema: internal; Owner: -
--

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


--
-- Name: events; Type: VIEW; Schema: public; Owner: -
--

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


--
-- Name: VIEW events; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.events IS 'One row for each stored event.';


--
-- Name: COLUMN events.event_id; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.events.event_id IS 'The id that the SDK reported.';


--
-- Name: COLUMN events."timestamp"; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.events."timestamp" IS 'When it happened, by the client.';


--
-- Name: COLUMN events.received_at; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.events.received_at IS 'When it arrived. It has an index.';


--
-- Name: COLUMN events.level; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.events.level IS 'debug, info, warning, error or fatal.';


--
-- Name: COLUMN events.data; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.events.data IS 'The whole event, normalized and scrubbed. It is put together on reading: narrow by other columns first.';


--
-- Name: COLUMN events.tags; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.events.tags IS 'Its own and derived tags as one object.';


--
-- Name: COLUMN events.id; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.events.id IS 'A serial number in order of saving.';


--
-- Name: events_with_tag(text, text, timestamp with time zone); Type: FUNCTION; Schema: public; Owner: -
--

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


--
-- Name: FUNCTION events_with_tag(key text, value text, since timestamp with time zone); Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON FUNCTION public.events_with_tag(key text, value text, since timestamp with time zone) IS 'The rows of events that have a tag and were received since a time, found by an index.';


--
-- Name: alert_deliveries; Type: TABLE; Schema: internal; Owner: -
--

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


--
-- Name: alert_deliveries_id_seq; Type: SEQUENCE; Schema: internal; Owner: -
--

ALTER TABLE internal.alert_deliveries ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.alert_deliveries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: alert_watches; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.alert_watches (
    alert_id bigint NOT NULL,
    issue_id bigint NOT NULL,
    state jsonb NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
)
WITH (fillfactor='70');


--
-- Name: alerts; Type: TABLE; Schema: internal; Owner: -
--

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


--
-- Name: alerts_id_seq; Type: SEQUENCE; Schema: internal; Owner: -
--

ALTER TABLE internal.alerts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.alerts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: api_tokens; Type: TABLE; Schema: internal; Owner: -
--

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


--
-- Name: api_tokens_id_seq; Type: SEQUENCE; Schema: internal; Owner: -
--

ALTER TABLE internal.api_tokens ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.api_tokens_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: attachment_rows; Type: TABLE; Schema: internal; Owner: -
--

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


--
-- Name: attachment_rows_id_seq; Type: SEQUENCE; Schema: internal; Owner: -
--

ALTER TABLE internal.attachment_rows ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.attachment_rows_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: blob_store_users; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.blob_store_users (
    store_id text NOT NULL,
    is_worker boolean NOT NULL,
    seen_at timestamp with time zone NOT NULL
);


--
-- Name: blob_trash; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.blob_trash (
    key text NOT NULL
);


--
-- Name: blobs; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.blobs (
    key text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    content bytea NOT NULL
);


--
-- Name: blobs_to_copy; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.blobs_to_copy (
    key text NOT NULL,
    due_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: bundle_chunks; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.bundle_chunks (
    sha1 text NOT NULL,
    size integer NOT NULL,
    blob_key text NOT NULL,
    uploaded_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: bundle_files; Type: TABLE; Schema: internal; Owner: -
--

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


--
-- Name: bundle_files_id_seq; Type: SEQUENCE; Schema: internal; Owner: -
--

ALTER TABLE internal.bundle_files ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.bundle_files_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: bundle_packs; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.bundle_packs (
    blob_key text NOT NULL,
    bundle_id bigint NOT NULL,
    size integer NOT NULL
);


--
-- Name: bundles; Type: TABLE; Schema: internal; Owner: -
--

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


--
-- Name: bundles_id_seq; Type: SEQUENCE; Schema: internal; Owner: -
--

ALTER TABLE internal.bundles ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.bundles_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: check_ins; Type: TABLE; Schema: internal; Owner: -
--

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


--
-- Name: check_ins_id_seq; Type: SEQUENCE; Schema: internal; Owner: -
--

ALTER TABLE internal.check_ins ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.check_ins_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: chore_lease; Type: TABLE; Schema: internal; Owner: -
--

CREATE UNLOGGED TABLE internal.chore_lease (
    only_row boolean DEFAULT true NOT NULL,
    holder uuid NOT NULL,
    renewed_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT chore_lease_only_row_check CHECK (only_row)
);


--
-- Name: commit_fixes; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.commit_fixes (
    project_id bigint NOT NULL,
    commit_id text NOT NULL,
    short_id text NOT NULL
);


--
-- Name: counted_sessions; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.counted_sessions (
    project_id bigint NOT NULL,
    hour timestamp with time zone NOT NULL,
    first_key bigint NOT NULL,
    entries bytea NOT NULL
);


--
-- Name: crash_free_breaches; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.crash_free_breaches (
    alert_id bigint NOT NULL,
    release text NOT NULL COLLATE pg_catalog."C",
    environment text NOT NULL COLLATE pg_catalog."C",
    seen_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: deploy_ids; Type: SEQUENCE; Schema: internal; Owner: -
--

CREATE SEQUENCE internal.deploy_ids
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: discarded_issues; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.discarded_issues (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    short_id text NOT NULL,
    title text NOT NULL,
    discarded_at timestamp with time zone DEFAULT now() NOT NULL,
    title_hash uuid
);


--
-- Name: disk_refusals; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.disk_refusals (
    project_id bigint NOT NULL,
    refused_at timestamp with time zone DEFAULT now() NOT NULL,
    least_room bigint NOT NULL
);


--
-- Name: erasures; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.erasures (
    project_id bigint NOT NULL,
    digest uuid NOT NULL,
    erased_at timestamp with time zone NOT NULL,
    unswept boolean NOT NULL
);


--
-- Name: event_blocks_20270104; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.event_blocks_20270104 (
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
);
ALTER TABLE ONLY internal.event_blocks_20270104 ALTER COLUMN event_ids SET STORAGE MAIN;
ALTER TABLE ONLY internal.event_blocks_20270104 ALTER COLUMN event_ids SET COMPRESSION lz4;
ALTER TABLE ONLY internal.event_blocks_20270104 ALTER COLUMN timestamps SET STORAGE MAIN;
ALTER TABLE ONLY internal.event_blocks_20270104 ALTER COLUMN timestamps SET COMPRESSION lz4;
ALTER TABLE ONLY internal.event_blocks_20270104 ALTER COLUMN trace_prefixes SET STORAGE MAIN;
ALTER TABLE ONLY internal.event_blocks_20270104 ALTER COLUMN searched_values SET STORAGE MAIN;
ALTER TABLE ONLY internal.event_blocks_20270104 ALTER COLUMN searched_values SET COMPRESSION lz4;
ALTER TABLE ONLY internal.event_blocks_20270104 ALTER COLUMN tags SET COMPRESSION lz4;
ALTER TABLE ONLY internal.event_blocks_20270104 ALTER COLUMN uncounted_tags SET COMPRESSION lz4;
ALTER TABLE ONLY internal.event_blocks_20270104 ALTER COLUMN uncounted_keys SET STORAGE MAIN;
ALTER TABLE ONLY internal.event_blocks_20270104 ALTER COLUMN fills SET COMPRESSION lz4;


--
-- Name: event_ids; Type: SEQUENCE; Schema: internal; Owner: -
--

CREATE SEQUENCE internal.event_ids
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: event_templates_20270104; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.event_templates_20270104 (
    project_id bigint NOT NULL,
    id uuid NOT NULL,
    day date NOT NULL,
    template text NOT NULL
);
ALTER TABLE ONLY internal.event_templates_20270104 ALTER COLUMN template SET STORAGE MAIN;
ALTER TABLE ONLY internal.event_templates_20270104 ALTER COLUMN template SET COMPRESSION lz4;


--
-- Name: failed_events; Type: TABLE; Schema: internal; Owner: -
--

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


--
-- Name: failed_events_id_seq; Type: SEQUENCE; Schema: internal; Owner: -
--

ALTER TABLE internal.failed_events ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.failed_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: first_run_links; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.first_run_links (
    token_hash bytea NOT NULL
);


--
-- Name: form_submissions; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.form_submissions (
    id bytea NOT NULL,
    outcome bytea,
    is_anonymous boolean NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


--
-- Name: github_deliveries; Type: TABLE; Schema: internal; Owner: -
--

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


--
-- Name: github_deliveries_id_seq; Type: SEQUENCE; Schema: internal; Owner: -
--

ALTER TABLE internal.github_deliveries ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.github_deliveries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: github_links; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.github_links (
    issue_id bigint NOT NULL,
    name text NOT NULL,
    changed_at timestamp with time zone
);


--
-- Name: github_repositories; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.github_repositories (
    project_id bigint NOT NULL,
    name text NOT NULL,
    url text,
    pinged_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: imported_issues; Type: TABLE; Schema: internal; Owner: -
--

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


--
-- Name: imported_items; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.imported_items (
    item text NOT NULL COLLATE pg_catalog."C",
    project_id bigint
);


--
-- Name: installation; Type: TABLE; Schema: internal; Owner: -
--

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


--
-- Name: issue_redirects; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.issue_redirects (
    old_id bigint NOT NULL,
    short_id text NOT NULL,
    issue_id bigint NOT NULL
);


--
-- Name: issue_users; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.issue_users (
    issue_id bigint NOT NULL,
    user_hash uuid NOT NULL
);


--
-- Name: issues_to_rehash; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.issues_to_rehash (
    project_id bigint NOT NULL,
    issue_id bigint NOT NULL
);


--
-- Name: log_fields; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.log_fields (
    project_id bigint NOT NULL,
    name text NOT NULL,
    "position" bigint NOT NULL
);


--
-- Name: log_fields_position_seq; Type: SEQUENCE; Schema: internal; Owner: -
--

ALTER TABLE internal.log_fields ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.log_fields_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: login_attempts; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.login_attempts (
    bucket_hash bytea NOT NULL,
    attempts integer NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


--
-- Name: login_links; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.login_links (
    token_hash bytea NOT NULL,
    user_id bigint NOT NULL,
    purpose text NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    CONSTRAINT login_links_purpose_check CHECK ((purpose = ANY (ARRAY['invitation'::text, 'reset'::text, 'login'::text])))
);


--
-- Name: monitor_configs; Type: TABLE; Schema: internal; Owner: -
--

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


--
-- Name: monitors; Type: TABLE; Schema: internal; Owner: -
--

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


--
-- Name: monitors_id_seq; Type: SEQUENCE; Schema: internal; Owner: -
--

ALTER TABLE internal.monitors ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.monitors_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: notification_settings; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.notification_settings (
    user_id bigint NOT NULL,
    enabled boolean DEFAULT true NOT NULL,
    period_ends_at timestamp with time zone DEFAULT now() NOT NULL,
    period_mails integer DEFAULT 0 NOT NULL
);


--
-- Name: origin; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.origin (
    only_row boolean DEFAULT true NOT NULL,
    database_oid oid NOT NULL,
    written_by xid DEFAULT (pg_current_xact_id())::xid NOT NULL,
    CONSTRAINT origin_only_row_check CHECK (only_row)
);


--
-- Name: outbox; Type: TABLE; Schema: internal; Owner: -
--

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


--
-- Name: outbox_id_seq; Type: SEQUENCE; Schema: internal; Owner: -
--

ALTER TABLE internal.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: packing; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.packing (
    only_row boolean DEFAULT true NOT NULL,
    packed_through bigint DEFAULT 0 NOT NULL,
    CONSTRAINT packing_only_row_check CHECK (only_row)
);


--
-- Name: pending_notifications; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.pending_notifications (
    id bigint NOT NULL,
    user_id bigint NOT NULL,
    project_id bigint NOT NULL,
    activity_ids bigint[] NOT NULL
);


--
-- Name: pending_notifications_id_seq; Type: SEQUENCE; Schema: internal; Owner: -
--

ALTER TABLE internal.pending_notifications ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.pending_notifications_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: project_ids; Type: SEQUENCE; Schema: internal; Owner: -
--

CREATE SEQUENCE internal.project_ids
    START WITH 2
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: project_keys; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.project_keys (
    key text NOT NULL,
    project_id bigint NOT NULL,
    secret text NOT NULL,
    active boolean DEFAULT true NOT NULL,
    rate_limit text,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    name text
);


--
-- Name: project_state; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.project_state (
    project_id bigint NOT NULL,
    settings jsonb DEFAULT '{}'::jsonb NOT NULL,
    issue_counter bigint DEFAULT 0 NOT NULL
);


--
-- Name: reports; Type: TABLE; Schema: internal; Owner: -
--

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


--
-- Name: reports_id_seq; Type: SEQUENCE; Schema: internal; Owner: -
--

ALTER TABLE internal.reports ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.reports_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: saved_batches; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.saved_batches (
    id uuid NOT NULL,
    saved_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: saved_searches; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.saved_searches (
    id bigint NOT NULL,
    user_id bigint NOT NULL,
    name text NOT NULL,
    list text NOT NULL,
    parameters jsonb NOT NULL,
    CONSTRAINT saved_searches_list_check CHECK ((list = ANY (ARRAY['issues'::text, 'events'::text])))
);


--
-- Name: saved_searches_id_seq; Type: SEQUENCE; Schema: internal; Owner: -
--

ALTER TABLE internal.saved_searches ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.saved_searches_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: schedule_clock; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.schedule_clock (
    seen_at timestamp with time zone NOT NULL,
    jumped_from timestamp with time zone,
    jumped_to timestamp with time zone,
    wait interval DEFAULT '00:00:00'::interval NOT NULL
);


--
-- Name: session_counts; Type: TABLE; Schema: internal; Owner: -
--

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


--
-- Name: session_counts_id_seq; Type: SEQUENCE; Schema: internal; Owner: -
--

ALTER TABLE internal.session_counts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.session_counts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: sessions; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.sessions (
    token_hash bytea NOT NULL,
    user_id bigint NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


--
-- Name: tag_keys; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.tag_keys (
    project_id bigint NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C"
);


--
-- Name: issues; Type: TABLE; Schema: public; Owner: -
--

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


--
-- Name: TABLE issues; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.issues IS 'One row for each bug: the events that share a hash.';


--
-- Name: COLUMN issues.number; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.number IS 'The project''s counter behind short_id.';


--
-- Name: COLUMN issues.short_id; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.short_id IS 'The id that people quote, such as WEB-1A.';


--
-- Name: COLUMN issues.title; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.title IS 'The title of the latest event.';


--
-- Name: COLUMN issues.culprit; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.culprit IS 'Where the latest event happened.';


--
-- Name: COLUMN issues.level; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.level IS 'The level of the latest event: debug, info, warning, error or fatal.';


--
-- Name: COLUMN issues.status; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.status IS 'unresolved, resolved or ignored.';


--
-- Name: COLUMN issues.times_seen; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.times_seen IS 'Events over the issue''s life, including those sampled out or cleaned up.';


--
-- Name: COLUMN issues.users_seen; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.users_seen IS 'Distinct values of the sentry:user tag over the issue''s life.';


--
-- Name: COLUMN issues.first_seen; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.first_seen IS 'The earliest event timestamp.';


--
-- Name: COLUMN issues.last_seen; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.last_seen IS 'The latest event timestamp.';


--
-- Name: COLUMN issues.score; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.score IS 'log10(times_seen) * 600 + last_seen in epoch seconds.';


--
-- Name: COLUMN issues.first_release; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.first_release IS 'The release of the earliest event, if it named one.';


--
-- Name: COLUMN issues.first_release_at; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.first_release_at IS 'The timestamp of that event.';


--
-- Name: COLUMN issues.last_release; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.last_release IS 'The release of the latest event that named one.';


--
-- Name: COLUMN issues.last_release_at; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.last_release_at IS 'The timestamp of that event.';


--
-- Name: COLUMN issues.active_at; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.active_at IS 'When the issue last became unresolved.';


--
-- Name: COLUMN issues.regressed_at; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.regressed_at IS 'When an event reopened it. The next change of status clears this.';


--
-- Name: COLUMN issues.resolved_at; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.resolved_at IS 'When it was resolved, while it is.';


--
-- Name: COLUMN issues.resolution; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.resolution IS 'now, release or next_release, while it is resolved.';


--
-- Name: COLUMN issues.resolution_release; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.resolution_release IS 'The release with the fix; for next_release, the last one without it.';


--
-- Name: COLUMN issues.ignored_until; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.ignored_until IS 'When ignoring ends.';


--
-- Name: COLUMN issues.ignored_until_count; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.ignored_until_count IS 'The times_seen at which ignoring ends.';


--
-- Name: COLUMN issues.spare_event_id; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.spare_event_id IS 'Under an event cap, the event that is kept only because it is the latest.';


--
-- Name: COLUMN issues.ignored_until_hourly; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.ignored_until_hourly IS 'The number of events within one hour of the clock at which it escalates, and ignoring ends.';


--
-- Name: COLUMN issues.escalated_at; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.escalated_at IS 'When it escalated while it was ignored. The next change of status clears this.';


--
-- Name: COLUMN issues.assignee_user_id; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.assignee_user_id IS 'The user that it is assigned to.';


--
-- Name: COLUMN issues.assignee_team_id; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.assignee_team_id IS 'The team that it is assigned to.';


--
-- Name: COLUMN issues.causes; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issues.causes IS 'A line for each exception of the latest event, if it has several. Null until Errata has read that event.';


--
-- Name: tag_spans; Type: VIEW; Schema: internal; Owner: -
--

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


--
-- Name: team_members; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.team_members (
    team_id bigint NOT NULL,
    user_id bigint NOT NULL,
    role text DEFAULT 'member'::text NOT NULL,
    from_group boolean DEFAULT false NOT NULL,
    CONSTRAINT team_members_role_check CHECK ((role = ANY (ARRAY['member'::text, 'maintainer'::text])))
);


--
-- Name: thinned_issues; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.thinned_issues (
    issue_id bigint NOT NULL,
    project_id bigint NOT NULL,
    cutoff timestamp with time zone NOT NULL
);


--
-- Name: token_projects; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.token_projects (
    token_id bigint NOT NULL,
    project_id bigint NOT NULL
);


--
-- Name: uptime; Type: TABLE; Schema: internal; Owner: -
--

CREATE TABLE internal.uptime (
    id uuid NOT NULL,
    spool text NOT NULL,
    since timestamp with time zone NOT NULL,
    until timestamp with time zone NOT NULL,
    spooled jsonb NOT NULL,
    stopped boolean NOT NULL
);


--
-- Name: users; Type: TABLE; Schema: internal; Owner: -
--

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


--
-- Name: users_id_seq; Type: SEQUENCE; Schema: internal; Owner: -
--

ALTER TABLE internal.users ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.users_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: attachments; Type: VIEW; Schema: public; Owner: -
--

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


--
-- Name: VIEW attachments; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.attachments IS 'Files sent with events, without their content.';


--
-- Name: COLUMN attachments.size; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.attachments.size IS 'Bytes.';


--
-- Name: audit_log; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.audit_log (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    project text,
    details jsonb NOT NULL
);


--
-- Name: TABLE audit_log; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.audit_log IS 'Logins, and who changed, deleted, exported or erased what.';


--
-- Name: COLUMN audit_log.id; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.audit_log.id IS 'It rises with each entry.';


--
-- Name: COLUMN audit_log.created_at; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.audit_log.created_at IS 'When it was done.';


--
-- Name: COLUMN audit_log.actor; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.audit_log.actor IS 'A user''s email, a token, or the command line.';


--
-- Name: COLUMN audit_log.action; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.audit_log.action IS 'What was done, such as team.grant.';


--
-- Name: COLUMN audit_log.project; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.audit_log.project IS 'The slug of the project that it concerned, if any.';


--
-- Name: COLUMN audit_log.details; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.audit_log.details IS 'What it was done to. It holds no secret.';


--
-- Name: audit_log_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.audit_log ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.audit_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: check_ins; Type: VIEW; Schema: public; Owner: -
--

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


--
-- Name: VIEW check_ins; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.check_ins IS 'A run of a monitor, or a run that was missed.';


--
-- Name: COLUMN check_ins.status; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.check_ins.status IS 'in_progress, ok, error, missed, timeout, or unknown if its end may have been lost while Errata was down.';


--
-- Name: COLUMN check_ins.started_at; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.check_ins.started_at IS 'For a missed run, when it was due.';


--
-- Name: COLUMN check_ins.duration; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.check_ins.duration IS 'In seconds.';


--
-- Name: deploys; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.deploys (
    id bigint NOT NULL,
    release_id bigint NOT NULL,
    environment text NOT NULL,
    name text,
    url text,
    started_at timestamp with time zone,
    finished_at timestamp with time zone NOT NULL
);


--
-- Name: TABLE deploys; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.deploys IS 'When a release went to an environment.';


--
-- Name: COLUMN deploys.id; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.deploys.id IS 'A deploy of several projects has one id, and a row for the release of each.';


--
-- Name: hourly_counts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.hourly_counts (
    project_id bigint NOT NULL,
    issue_id bigint NOT NULL,
    hour timestamp with time zone NOT NULL,
    count bigint NOT NULL,
    release text NOT NULL COLLATE pg_catalog."C",
    environment text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='70');


--
-- Name: TABLE hourly_counts; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.hourly_counts IS 'Events by issue, hour, release and environment, sampled or not.';


--
-- Name: COLUMN hourly_counts.hour; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.hourly_counts.hour IS 'The hour of the event timestamp.';


--
-- Name: COLUMN hourly_counts.release; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.hourly_counts.release IS 'Empty where the events named none.';


--
-- Name: COLUMN hourly_counts.environment; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.hourly_counts.environment IS 'Empty where the events named none.';


--
-- Name: environment_hourly_counts; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.environment_hourly_counts AS
 SELECT hourly_counts.project_id,
    hourly_counts.environment,
    hourly_counts.hour,
    (sum(hourly_counts.count))::bigint AS count
   FROM public.hourly_counts
  WHERE (hourly_counts.environment <> ''::text)
  GROUP BY hourly_counts.project_id, hourly_counts.environment, hourly_counts.hour;


--
-- Name: VIEW environment_hourly_counts; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.environment_hourly_counts IS 'Events by environment and hour.';


--
-- Name: environments; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.environments (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    first_seen timestamp with time zone NOT NULL,
    last_seen timestamp with time zone NOT NULL
)
WITH (fillfactor='70');


--
-- Name: TABLE environments; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.environments IS 'Environments named by events.';


--
-- Name: environments_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.environments ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.environments_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: event_mappings; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.event_mappings AS
 SELECT event_rows.project_id,
    event_rows.event_id,
    event_rows.issue_id,
    event_rows.received_at
   FROM internal.event_rows;


--
-- Name: VIEW event_mappings; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.event_mappings IS 'Every event id that was counted, sampled out or not, and its issue.';


--
-- Name: COLUMN event_mappings.received_at; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.event_mappings.received_at IS 'When the event arrived.';


--
-- Name: event_tags; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.event_tags AS
 SELECT e.project_id,
    e.event_id,
    e.issue_id,
    t.key,
    t.value
   FROM public.events e,
    LATERAL jsonb_each_text(e.tags) t(key, value);


--
-- Name: VIEW event_tags; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.event_tags IS 'One row for each tag of each stored event, derived tags included.';


--
-- Name: issue_activity; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.issue_activity (
    id bigint NOT NULL,
    issue_id bigint NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    type text NOT NULL,
    actor text,
    data jsonb DEFAULT '{}'::jsonb NOT NULL,
    user_id bigint
);


--
-- Name: TABLE issue_activity; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.issue_activity IS 'Changes to issues, and comments.';


--
-- Name: COLUMN issue_activity.type; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issue_activity.type IS 'resolved, auto_resolved, ignored, unignored, escalated, reopened, regressed, assigned, unassigned, merged, unmerged, succeeded, superseded, linked or comment.';


--
-- Name: COLUMN issue_activity.actor; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issue_activity.actor IS 'Who did it; null for Errata itself.';


--
-- Name: COLUMN issue_activity.data; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issue_activity.data IS 'Details, such as release, text or url.';


--
-- Name: COLUMN issue_activity.user_id; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issue_activity.user_id IS 'For a comment or an assignment, the user who made it.';


--
-- Name: issue_activity_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.issue_activity ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.issue_activity_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: issue_hashes; Type: TABLE; Schema: public; Owner: -
--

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


--
-- Name: TABLE issue_hashes; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.issue_hashes IS 'The grouping hashes that lead to each issue.';


--
-- Name: COLUMN issue_hashes.discard_id; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issue_hashes.discard_id IS 'Set in place of issue_id where events with this hash are discarded.';


--
-- Name: COLUMN issue_hashes.version; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issue_hashes.version IS 'The version of the grouping rules that made the hash.';


--
-- Name: COLUMN issue_hashes.source; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issue_hashes.source IS 'What was hashed: app frames, all frames, a message, a fingerprint and so on.';


--
-- Name: COLUMN issue_hashes.parts; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issue_hashes.parts IS 'The strings that were hashed.';


--
-- Name: issue_hourly_counts; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.issue_hourly_counts AS
 SELECT hourly_counts.project_id,
    hourly_counts.issue_id,
    hourly_counts.hour,
    (sum(hourly_counts.count))::bigint AS count
   FROM public.hourly_counts
  GROUP BY hourly_counts.project_id, hourly_counts.issue_id, hourly_counts.hour;


--
-- Name: VIEW issue_hourly_counts; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.issue_hourly_counts IS 'Events by issue and hour.';


--
-- Name: issue_releases; Type: TABLE; Schema: public; Owner: -
--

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


--
-- Name: TABLE issue_releases; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.issue_releases IS 'How often and when an issue was seen in each release and environment.';


--
-- Name: COLUMN issue_releases.release; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issue_releases.release IS 'Empty where the events named none.';


--
-- Name: COLUMN issue_releases.environment; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issue_releases.environment IS 'Empty where the events named none.';


--
-- Name: issue_tags; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.issue_tags AS
 SELECT tag_spans.issue_id,
    (tag_spans.key COLLATE "default") AS key,
    (tag_spans.value COLLATE "default") AS value,
    (sum(tag_spans.times_seen))::bigint AS times_seen,
    min(tag_spans.first_seen) AS first_seen,
    max(tag_spans.last_seen) AS last_seen
   FROM internal.tag_spans
  GROUP BY tag_spans.issue_id, (tag_spans.key COLLATE "default"), (tag_spans.value COLLATE "default");


--
-- Name: VIEW issue_tags; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.issue_tags IS 'How often an issue had each tag value, sampled or not.';


--
-- Name: COLUMN issue_tags.times_seen; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.issue_tags.times_seen IS 'Events with this value.';


--
-- Name: issues_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.issues ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.issues_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: knex_migrations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.knex_migrations (
    id integer NOT NULL,
    name character varying(255),
    batch integer,
    migration_time timestamp with time zone
);


--
-- Name: knex_migrations_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.knex_migrations_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: knex_migrations_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.knex_migrations_id_seq OWNED BY public.knex_migrations.id;


--
-- Name: knex_migrations_lock; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.knex_migrations_lock (
    index integer NOT NULL,
    is_locked integer
);


--
-- Name: knex_migrations_lock_index_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.knex_migrations_lock_index_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: knex_migrations_lock_index_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.knex_migrations_lock_index_seq OWNED BY public.knex_migrations_lock.index;


--
-- Name: monitors; Type: VIEW; Schema: public; Owner: -
--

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


--
-- Name: VIEW monitors; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.monitors IS 'A scheduled job in one environment.';


--
-- Name: COLUMN monitors.status; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.monitors.status IS 'waiting, ok, error or paused.';


--
-- Name: COLUMN monitors.schedule; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.monitors.schedule IS 'A crontab, or an interval such as "every 2 hours". Null until one is set.';


--
-- Name: COLUMN monitors.checkin_margin; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.monitors.checkin_margin IS 'The minutes by which a run may start late.';


--
-- Name: COLUMN monitors.max_runtime; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.monitors.max_runtime IS 'The minutes that a run may take.';


--
-- Name: COLUMN monitors.config_error; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.monitors.config_error IS 'Why the latest monitor_config was not taken.';


--
-- Name: outcomes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.outcomes (
    project_id bigint NOT NULL,
    hour timestamp with time zone NOT NULL,
    outcome text NOT NULL,
    reason text NOT NULL,
    count bigint NOT NULL,
    category text DEFAULT 'error'::text NOT NULL
)
WITH (fillfactor='70');


--
-- Name: TABLE outcomes; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.outcomes IS 'What became of every item that clients sent, by hour.';


--
-- Name: COLUMN outcomes.hour; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.outcomes.hour IS 'The hour of receipt.';


--
-- Name: COLUMN outcomes.outcome; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.outcomes.outcome IS 'stored, duplicate, filtered, rate_limited, invalid or unsupported; client_discard counts events that an SDK says it never sent.';


--
-- Name: COLUMN outcomes.reason; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.outcomes.reason IS 'The kind of item when stored or unsupported; otherwise the filter, limit or fault.';


--
-- Name: COLUMN outcomes.count; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.outcomes.count IS 'How many items.';


--
-- Name: COLUMN outcomes.category; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.outcomes.category IS 'Sentry''s data category of the items, such as error, attachment or feedback.';


--
-- Name: project_hourly_counts; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.project_hourly_counts AS
 SELECT hourly_counts.project_id,
    hourly_counts.hour,
    (sum(hourly_counts.count))::bigint AS count
   FROM public.hourly_counts
  GROUP BY hourly_counts.project_id, hourly_counts.hour;


--
-- Name: VIEW project_hourly_counts; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.project_hourly_counts IS 'Events by project and hour.';


--
-- Name: projects; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.projects (
    id bigint NOT NULL,
    slug text NOT NULL,
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    first_event_at timestamp with time zone,
    platform text,
    CONSTRAINT projects_id_check CHECK ((id > 0))
);


--
-- Name: TABLE projects; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.projects IS 'One row for each project.';


--
-- Name: COLUMN projects.id; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.projects.id IS 'The number at the end of the DSN.';


--
-- Name: COLUMN projects.slug; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.projects.slug IS 'The name used in commands, URLs and short ids.';


--
-- Name: COLUMN projects.name; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.projects.name IS 'The name as it was typed.';


--
-- Name: COLUMN projects.created_at; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.projects.created_at IS 'When the project was made.';


--
-- Name: COLUMN projects.first_event_at; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.projects.first_event_at IS 'When its first event arrived.';


--
-- Name: COLUMN projects.platform; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.projects.platform IS 'A label that was set through the API, such as python-django.';


--
-- Name: release_commits; Type: TABLE; Schema: public; Owner: -
--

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


--
-- Name: TABLE release_commits; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.release_commits IS 'The commits that were sent with a release.';


--
-- Name: COLUMN release_commits."position"; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.release_commits."position" IS '0 for the newest commit of the release.';


--
-- Name: COLUMN release_commits.commit_id; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.release_commits.commit_id IS 'The commit''s hash.';


--
-- Name: COLUMN release_commits.committed_at; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.release_commits.committed_at IS 'The commit''s own time, or else when it was sent.';


--
-- Name: release_health; Type: VIEW; Schema: public; Owner: -
--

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


--
-- Name: VIEW release_health; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.release_health IS 'Sessions by release, environment and hour. A session is in at most one of errored, unhandled, abnormal and crashed.';


--
-- Name: COLUMN release_health.project_id; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.release_health.project_id IS 'The project that the sessions were sent to.';


--
-- Name: COLUMN release_health.release; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.release_health.release IS 'The version of their release.';


--
-- Name: COLUMN release_health.environment; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.release_health.environment IS 'Their environment, or an empty string.';


--
-- Name: COLUMN release_health.hour; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.release_health.hour IS 'The hour in which they began.';


--
-- Name: COLUMN release_health.sessions; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.release_health.sessions IS 'How many there were, of any status.';


--
-- Name: COLUMN release_health.errored; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.release_health.errored IS 'Those that had only handled errors.';


--
-- Name: COLUMN release_health.unhandled; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.release_health.unhandled IS 'Those that had an unhandled error, which did not end the program.';


--
-- Name: COLUMN release_health.abnormal; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.release_health.abnormal IS 'Those that ended in an unknown way, such as a frozen app that was killed.';


--
-- Name: COLUMN release_health.crashed; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.release_health.crashed IS 'Those that ended in a crash.';


--
-- Name: release_hourly_counts; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.release_hourly_counts AS
 SELECT hourly_counts.project_id,
    hourly_counts.release,
    hourly_counts.hour,
    (sum(hourly_counts.count))::bigint AS count
   FROM public.hourly_counts
  WHERE (hourly_counts.release <> ''::text)
  GROUP BY hourly_counts.project_id, hourly_counts.release, hourly_counts.hour;


--
-- Name: VIEW release_hourly_counts; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.release_hourly_counts IS 'Events by release and hour.';


--
-- Name: releases; Type: TABLE; Schema: public; Owner: -
--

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


--
-- Name: TABLE releases; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.releases IS 'Versions named by events or created through the API.';


--
-- Name: COLUMN releases.created_at; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.releases.created_at IS 'When Errata first heard of it.';


--
-- Name: COLUMN releases.first_seen; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.releases.first_seen IS 'Its earliest event; null while it has none.';


--
-- Name: COLUMN releases.last_seen; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.releases.last_seen IS 'Its latest event.';


--
-- Name: COLUMN releases.released_at; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.releases.released_at IS 'When it was finalized.';


--
-- Name: COLUMN releases.declared; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.releases.declared IS 'True if it was made through the API. Cleanup removes any other once no event or issue names it.';


--
-- Name: releases_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.releases ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.releases_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: sentry_environment; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.sentry_environment AS
 SELECT e.id,
    e.project_id,
    e.name,
    e.first_seen AS date_added
   FROM (public.environments e
     LEFT JOIN public.projects p ON ((p.id = e.project_id)));


--
-- Name: VIEW sentry_environment; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.sentry_environment IS 'Sentry 8''s name for environments.';


--
-- Name: sentry_eventmapping; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.sentry_eventmapping AS
 SELECT hashtextextended((m.event_id)::text, m.project_id) AS id,
    m.project_id,
    m.issue_id AS group_id,
    replace((m.event_id)::text, '-'::text, ''::text) AS event_id,
    m.received_at AS date_added
   FROM (internal.event_rows m
     LEFT JOIN public.projects p ON ((p.id = m.project_id)));


--
-- Name: VIEW sentry_eventmapping; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.sentry_eventmapping IS 'Sentry 8''s name for event_mappings.';


--
-- Name: sentry_eventtag; Type: VIEW; Schema: public; Owner: -
--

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


--
-- Name: VIEW sentry_eventtag; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.sentry_eventtag IS 'Sentry 8''s name for event_tags. event_id is sentry_message.id.';


--
-- Name: sentry_filterkey; Type: VIEW; Schema: public; Owner: -
--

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


--
-- Name: VIEW sentry_filterkey; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.sentry_filterkey IS 'Tag keys by project, as in Sentry 8. Summed on reading.';


--
-- Name: sentry_filtervalue; Type: VIEW; Schema: public; Owner: -
--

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


--
-- Name: VIEW sentry_filtervalue; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.sentry_filtervalue IS 'Tag values by project, as in Sentry 8. Summed on reading.';


--
-- Name: sentry_groupedmessage; Type: VIEW; Schema: public; Owner: -
--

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


--
-- Name: VIEW sentry_groupedmessage; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.sentry_groupedmessage IS 'Sentry 8''s name for issues. status: 0 unresolved, 1 resolved, 2 ignored. level: 10 to 50.';


--
-- Name: sentry_grouprelease; Type: VIEW; Schema: public; Owner: -
--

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


--
-- Name: VIEW sentry_grouprelease; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.sentry_grouprelease IS 'Sentry 8''s name for issue_releases.';


--
-- Name: sentry_message; Type: VIEW; Schema: public; Owner: -
--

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


--
-- Name: VIEW sentry_message; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.sentry_message IS 'Sentry 8''s name for events.';


--
-- Name: sentry_messagefiltervalue; Type: VIEW; Schema: public; Owner: -
--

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


--
-- Name: VIEW sentry_messagefiltervalue; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.sentry_messagefiltervalue IS 'Sentry 8''s name for issue_tags.';


--
-- Name: sentry_project; Type: VIEW; Schema: public; Owner: -
--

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


--
-- Name: VIEW sentry_project; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.sentry_project IS 'Sentry 8''s name for projects.';


--
-- Name: sentry_release; Type: VIEW; Schema: public; Owner: -
--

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


--
-- Name: VIEW sentry_release; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.sentry_release IS 'Sentry 8''s name for releases.';


--
-- Name: user_reports; Type: VIEW; Schema: public; Owner: -
--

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


--
-- Name: VIEW user_reports; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.user_reports IS 'What people wrote about an error.';


--
-- Name: COLUMN user_reports.issue_id; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.user_reports.issue_id IS 'Null until the event arrives, and for feedback that names no event.';


--
-- Name: COLUMN user_reports.report_id; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.user_reports.report_id IS 'The id that the SDK reported. Its screenshot has this as its event_id in attachments.';


--
-- Name: COLUMN user_reports.url; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.user_reports.url IS 'The page on which it was written.';


--
-- Name: COLUMN user_reports.release; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.user_reports.release IS 'Its own, or else that of its event.';


--
-- Name: COLUMN user_reports.environment; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.user_reports.environment IS 'Its own, or else that of its event.';


--
-- Name: COLUMN user_reports.user_data; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.user_reports.user_data IS 'The user that the application had set.';


--
-- Name: COLUMN user_reports.tags; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.user_reports.tags IS 'Its own and derived tags as one object.';


--
-- Name: sentry_userreport; Type: VIEW; Schema: public; Owner: -
--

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


--
-- Name: VIEW sentry_userreport; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON VIEW public.sentry_userreport IS 'Sentry 8''s name for user_reports.';


--
-- Name: team_projects; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.team_projects (
    team_id bigint NOT NULL,
    project_id bigint NOT NULL
);


--
-- Name: TABLE team_projects; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.team_projects IS 'The projects that each team was granted.';


--
-- Name: COLUMN team_projects.team_id; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.team_projects.team_id IS 'The team.';


--
-- Name: teams; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.teams (
    id bigint NOT NULL,
    slug text NOT NULL,
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: TABLE teams; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON TABLE public.teams IS 'One row for each team.';


--
-- Name: COLUMN teams.id; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.teams.id IS 'The number by which other tables name the team.';


--
-- Name: COLUMN teams.slug; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.teams.slug IS 'The name used in commands and URLs.';


--
-- Name: COLUMN teams.name; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.teams.name IS 'The name as it was typed.';


--
-- Name: COLUMN teams.created_at; Type: COMMENT; Schema: public; Owner: -
--

COMMENT ON COLUMN public.teams.created_at IS 'When the team was made.';


--
-- Name: teams_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.teams ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.teams_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: event_blocks_20270104; Type: TABLE ATTACH; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.event_blocks ATTACH PARTITION internal.event_blocks_20270104 FOR VALUES FROM ('2027-01-04') TO ('2027-01-05');


--
-- Name: event_templates_20270104; Type: TABLE ATTACH; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.event_templates ATTACH PARTITION internal.event_templates_20270104 FOR VALUES FROM ('2027-01-04') TO ('2027-01-05');


--
-- Name: knex_migrations id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.knex_migrations ALTER COLUMN id SET DEFAULT nextval('public.knex_migrations_id_seq'::regclass);


--
-- Name: knex_migrations_lock index; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.knex_migrations_lock ALTER COLUMN index SET DEFAULT nextval('public.knex_migrations_lock_index_seq'::regclass);


--
-- Data for Name: alert_deliveries; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.alert_deliveries (id, alert_id, message, state, attempts, result, created_at, attempted_at, due_at) FROM stdin;
1	1	{"id":"8ff6472d-d47b-454f-ac01-56f9859ef892","time":"2027-01-04T10:37:30.593Z","reason":"new","project":{"id":1,"slug":"default","name":"default"},"server":"https://errors.example.com","held_back":0,"issue":{"id":9,"short_id":"DEFAULT-8","title":"UndeliveredError: Undelivered went wrong","culprit":"app/work.py in do_Undelivered","times_seen":1,"url":"https://errors.example.com/issues/9/"},"event":{"id":"9ececeefb034441aa482fc3c4fb81300","level":"error"}}	pending	1	Message failed: 451 Try again later	2027-01-04 10:37:30.587111+00	2027-01-04 10:37:31.472409+00	2027-01-04 10:37:33.581771+00
\.


--
-- Data for Name: alert_watches; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.alert_watches (alert_id, issue_id, state, updated_at) FROM stdin;
\.


--
-- Data for Name: alerts; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.alerts (id, project_id, channel, target, secret, triggers, environment, level, spike_count, spike_window_ms, created_at, period_ends_at, period_messages, held_back, crash_free) FROM stdin;
1	1	email	ops@example.com	\N	{new,regression}	\N	\N	100	300000	2027-01-04 10:37:30.551307+00	2027-01-04 10:38:30.592+00	1	0	99
\.


--
-- Data for Name: api_tokens; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.api_tokens (id, name, hash, scopes, created_at, last_used_at, user_id, limited) FROM stdin;
1	ci	9937550de1bdbc4da5200c81ff1702228178f88a6245a41d31cd7eb594a98fc4	{read,write,releases}	2027-01-04 10:37:26.015897+00	2027-01-04 10:37:29.67925+00	\N	t
\.


--
-- Data for Name: attachment_rows; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.attachment_rows (id, project_id, event_id, received_at, name, content_type, size, sha1, content, blob_key) FROM stdin;
1	1	eafb8be4-e335-4c2f-bf4c-4a24b1c9a0f8	2027-01-04 10:37:26.034+00	database	application/octet-stream	138000	9b200351ad8f9d75035fcddd13cdb83bcdad47f4	\N	attachments/1/23644d6b-bb39-4bf4-84ca-5e26a91d0bb9
2	1	399f0d92-d790-40e1-8833-bfd67651cddc	2027-01-04 10:37:29.697+00	screenshot.png	application/png	9	1d1e5c382d544d695a9e2b884cf7d1ce12d94384	\\x612070696374757265	\N
\.


--
-- Data for Name: blob_store_users; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.blob_store_users (store_id, is_worker, seen_at) FROM stdin;
d55fc4c0-bb21-441b-977c-dcb7db78849e	t	2027-01-04 10:37:30.894371+00
d55fc4c0-bb21-441b-977c-dcb7db78849e	f	2027-01-04 10:37:32.387094+00
\.


--
-- Data for Name: blob_trash; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.blob_trash (key) FROM stdin;
\.


--
-- Data for Name: blobs; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.blobs (key, created_at, content) FROM stdin;
\.


--
-- Data for Name: blobs_to_copy; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.blobs_to_copy (key, due_at) FROM stdin;
\.


--
-- Data for Name: bundle_chunks; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.bundle_chunks (sha1, size, blob_key, uploaded_at) FROM stdin;
ff6592d9b46bce2e7a687deec5dec742fe873de1 356a192b7913b04c54574d18c28d46e6395428ab	988	bundles/chunks/c2702915-9e26-4076-9ef0-a43d93eaabc7	2027-01-04 10:37:29.769825+00
66773a8f632c1d390e4c32a9f0cea367353d8d2f 356a192b7913b04c54574d18c28d46e6395428ab	391	bundles/chunks/ed1fdb5e-78d7-4056-ae58-22e177902b5a	2027-01-04 10:37:29.824068+00
\.


--
-- Data for Name: bundle_files; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.bundle_files (id, bundle_id, release, url, debug_id, is_map, map_urls, headers, size, sha1, pack_key, pack_start, pack_end) FROM stdin;
1	1		~/a.js	0b5c7e523f0a4d198a446c1e9f2b7d01	f	{~/a.js.map}	{"debug-id": "0b5c7e52-3f0a-4d19-8a44-6c1e9f2b7d01"}	163	99367984b396d5f743fec45d465c2c2f42303359	bundles/1/c16cfe2d-77be-4e44-8163-38be8bf6a7cc	0	151
2	1		~/a.js.map	0b5c7e523f0a4d198a446c1e9f2b7d01	t	{}	{"debug-id": "0b5c7e52-3f0a-4d19-8a44-6c1e9f2b7d01"}	755	ed39cb2c1b09adef0d525ee4ada8cc7a170fb00e	bundles/1/c16cfe2d-77be-4e44-8163-38be8bf6a7cc	151	594
3	2		proguard/0b5c7e52-3f0a-4d19-8a44-6c1e9f2b7d02.txt	0b5c7e523f0a4d198a446c1e9f2b7d02	t	{}	{}	391	66773a8f632c1d390e4c32a9f0cea367353d8d2f	bundles/1/b919ebe4-fe64-476d-ad39-011ad5d9cb1e	72	326
\.


--
-- Data for Name: bundle_packs; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.bundle_packs (blob_key, bundle_id, size) FROM stdin;
bundles/1/c16cfe2d-77be-4e44-8163-38be8bf6a7cc	1	594
bundles/1/b919ebe4-fe64-476d-ad39-011ad5d9cb1e	2	326
\.


--
-- Data for Name: bundles; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.bundles (id, project_id, release, dist, checksum, uploaded_at, used_at, kind) FROM stdin;
1	1			ff6592d9b46bce2e7a687deec5dec742fe873de1	2027-01-04 10:37:29.799845+00	2027-01-04 10:37:29.847528+00	sourcemap
2	1			0b5c7e523f0a4d198a446c1e9f2b7d02 66773a8f632c1d390e4c32a9f0cea367353d8d2f	2027-01-04 10:37:29.828062+00	2027-01-04 10:37:29.945128+00	proguard
\.


--
-- Data for Name: check_ins; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.check_ins (id, project_id, monitor_id, check_in_id, status, started_at, duration, concluded_at, evaluated, anonymous, opening, closing) FROM stdin;
1	1	1	c06eb231-3ae7-45f3-8c57-bb65f1bfab5b	ok	2027-01-04 10:37:26.034+00	\N	2027-01-04 10:37:26.034+00	f	f	\N	{"status": "ok", "receivedAt": 1799059046034}
\.


--
-- Data for Name: chore_lease; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.chore_lease (only_row, holder, renewed_at) FROM stdin;
t	157bf3ac-f691-4c23-8387-a97d731a020f	2027-01-04 10:37:31.521978+00
\.


--
-- Data for Name: commit_fixes; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.commit_fixes (project_id, commit_id, short_id) FROM stdin;
\.


--
-- Data for Name: counted_sessions; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.counted_sessions (project_id, hour, first_key, entries) FROM stdin;
1	2027-01-04 10:00:00+00	0	\\x43318d86ee2e337c43318dd5212ce480
\.


--
-- Data for Name: crash_free_breaches; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.crash_free_breaches (alert_id, release, environment, seen_at) FROM stdin;
\.


--
-- Data for Name: discarded_issues; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.discarded_issues (id, project_id, short_id, title, discarded_at, title_hash) FROM stdin;
5	1	DEFAULT-5	DiscardedError: Discarded went wrong	2027-01-04 10:37:28.305061+00	\N
\.


--
-- Data for Name: disk_refusals; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.disk_refusals (project_id, refused_at, least_room) FROM stdin;
\.


--
-- Data for Name: erasures; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.erasures (project_id, digest, erased_at, unswept) FROM stdin;
1	8c9e53b1-7889-9662-6cf6-a337e0814572	2027-01-04 10:37:29.486+00	f
1	978c285f-a201-4cf3-0657-a09883de3ada	2027-01-04 10:37:29.64+00	f
\.


--
-- Data for Name: event_blocks_20270104; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.event_blocks_20270104 (id, project_id, issue_id, day, size, counted, event_ids, timestamps, trace_prefixes, searched_values, tags, uncounted_tags, uncounted_keys, fills) FROM stdin;
1	1	1	2027-01-04	422	f	{eafb8be4-e335-4c2f-bf4c-4a24b1c9a0f8}	{"2027-01-04 10:37:26.034+00"}	{}	"Format went wrong"	\N	{"from": ["database"], "level": ["error"], "environment": ["prod"], "sentry:user": ["id:database"], "sentry:release": ["shop@1.0.0"]}	\N	{"{\\"extra\\":{\\"wide\\":9223372036854775807},\\"event_id\\":\\"eafb8be4e3354c2fbf4c4a24b1c9a0f8\\",\\"platform\\":\\"python\\",\\"release\\":\\"shop@1.0.0\\",\\"environment\\":\\"prod\\",\\"tags\\":{\\"from\\":\\"database\\"},\\"user\\":{\\"id\\":\\"database\\"},\\"timestamp\\":1799059046.034,\\"level\\":\\"error\\"}{\\"rate\\":\\"100% ü\\"}\\"Format went wrong\\""}
15	1	4	2027-01-04	159	f	{02d1eede-dc6a-4ab3-993f-b2510c9de12d}	{"2027-01-04 10:37:26.459+00"}	{}	\N	\N	{"level": ["error"]}	\N	{"{\\"event_id\\":\\"02d1eededc6a4ab3993fb2510c9de12d\\",\\"platform\\":\\"python\\",\\"timestamp\\":1799059046.459,\\"level\\":\\"error\\"}\\"Ignored went wrong\\""}
14	1	2	2027-01-04	157	f	{cfcedc50-4141-4e74-aa2a-669e27cbe2c9}	{"2027-01-04 10:37:26.43+00"}	{}	\N	\N	{"level": ["error"]}	\N	{"{\\"event_id\\":\\"cfcedc5041414e74aa2a669e27cbe2c9\\",\\"platform\\":\\"python\\",\\"timestamp\\":1799059046.43,\\"level\\":\\"error\\"}\\"Merged went wrong\\""}
2	1	2	2027-01-04	3257	t	{0be8e2b4-6ba4-4bcc-b1d1-e81452f2a40f,a593acc1-3c15-40cd-aad7-b4d5d02603ec,800f166b-3851-4119-9cbf-94b28da1f04c,5c422061-35f2-4a6c-99b7-151d102d346f,7120aec1-fc39-47b7-8c09-8432510cdceb,76b35ac2-9221-4041-97f3-4c0fa3c85eb4,83a69b26-19a5-4680-87a8-391903fa1c85,6ffcddb2-daef-412e-afea-04b2e144c70d,561026dd-0bda-4ecb-8345-1345680bf667,fde81b9d-bb8f-4826-a4b3-8b4b4b18a0b5,cc8998f4-26f9-487f-8d4c-9c6bd22da83a,5acfb2bb-8a3d-4b9d-9191-90421c37fb8b}	{"2027-01-04 10:37:26.179+00","2027-01-04 10:37:26.18+00","2027-01-04 10:37:26.182+00","2027-01-04 10:37:26.183+00","2027-01-04 10:37:26.183+00","2027-01-04 10:37:26.184+00","2027-01-04 10:37:26.185+00","2027-01-04 10:37:26.185+00","2027-01-04 10:37:26.186+00","2027-01-04 10:37:26.186+00","2027-01-04 10:37:26.187+00","2027-01-04 10:37:26.187+00"}	{}	"Busy went wrong"	{"{\\"request\\":\\"r0\\",\\"plan\\":\\"free\\",\\"level\\":\\"error\\",\\"sentry:user\\":\\"id:0\\"}","{\\"request\\":\\"r1\\",\\"plan\\":\\"gold\\",\\"level\\":\\"error\\",\\"sentry:user\\":\\"id:1\\"}","{\\"request\\":\\"r2\\",\\"plan\\":\\"free\\",\\"level\\":\\"error\\",\\"sentry:user\\":\\"id:2\\"}","{\\"request\\":\\"r3\\",\\"plan\\":\\"gold\\",\\"level\\":\\"error\\",\\"sentry:user\\":\\"id:3\\"}","{\\"request\\":\\"r4\\",\\"plan\\":\\"free\\",\\"level\\":\\"error\\",\\"sentry:user\\":\\"id:4\\"}","{\\"request\\":\\"r5\\",\\"plan\\":\\"gold\\",\\"level\\":\\"error\\",\\"sentry:user\\":\\"id:5\\"}","{\\"request\\":\\"r6\\",\\"plan\\":\\"free\\",\\"level\\":\\"error\\",\\"sentry:user\\":\\"id:6\\"}","{\\"request\\":\\"r7\\",\\"plan\\":\\"gold\\",\\"level\\":\\"error\\",\\"sentry:user\\":\\"id:7\\"}","{\\"plan\\":\\"free\\",\\"level\\":\\"error\\"}","{\\"plan\\":\\"gold\\",\\"level\\":\\"error\\"}","{\\"plan\\":\\"free\\",\\"level\\":\\"error\\"}","{}"}	{"request": [null, null, null, null, null, null, null, null, "r8", "r9", "r10"], "sentry:user": [null, null, null, null, null, null, null, null, "id:8", "id:9", "id:10"]}	{request,sentry:user}	{"{\\"event_id\\":\\"0be8e2b46ba44bccb1d1e81452f2a40f\\",\\"platform\\":\\"python\\",\\"tags\\":{\\"request\\":\\"r0\\",\\"plan\\":\\"free\\"},\\"user\\":{\\"id\\":\\"0\\"},\\"timestamp\\":1799059046.179,\\"level\\":\\"error\\"}\\"Busy went wrong\\"","{\\"event_id\\":\\"a593acc13c1540cdaad7b4d5d02603ec\\",\\"platform\\":\\"python\\",\\"tags\\":{\\"request\\":\\"r1\\",\\"plan\\":\\"gold\\"},\\"user\\":{\\"id\\":\\"1\\"},\\"timestamp\\":1799059046.18,\\"level\\":\\"error\\"}\\"Busy went wrong\\"","{\\"event_id\\":\\"800f166b385141199cbf94b28da1f04c\\",\\"platform\\":\\"python\\",\\"tags\\":{\\"request\\":\\"r2\\",\\"plan\\":\\"free\\"},\\"user\\":{\\"id\\":\\"2\\"},\\"timestamp\\":1799059046.182,\\"level\\":\\"error\\"}\\"Busy went wrong\\"","{\\"event_id\\":\\"5c42206135f24a6c99b7151d102d346f\\",\\"platform\\":\\"python\\",\\"tags\\":{\\"request\\":\\"r3\\",\\"plan\\":\\"gold\\"},\\"user\\":{\\"id\\":\\"3\\"},\\"timestamp\\":1799059046.183,\\"level\\":\\"error\\"}\\"Busy went wrong\\"","{\\"event_id\\":\\"7120aec1fc3947b78c098432510cdceb\\",\\"platform\\":\\"python\\",\\"tags\\":{\\"request\\":\\"r4\\",\\"plan\\":\\"free\\"},\\"user\\":{\\"id\\":\\"4\\"},\\"timestamp\\":1799059046.183,\\"level\\":\\"error\\"}\\"Busy went wrong\\"","{\\"event_id\\":\\"76b35ac29221404197f34c0fa3c85eb4\\",\\"platform\\":\\"python\\",\\"tags\\":{\\"request\\":\\"r5\\",\\"plan\\":\\"gold\\"},\\"user\\":{\\"id\\":\\"5\\"},\\"timestamp\\":1799059046.184,\\"level\\":\\"error\\"}\\"Busy went wrong\\"","{\\"event_id\\":\\"83a69b2619a5468087a8391903fa1c85\\",\\"platform\\":\\"python\\",\\"tags\\":{\\"request\\":\\"r6\\",\\"plan\\":\\"free\\"},\\"user\\":{\\"id\\":\\"6\\"},\\"timestamp\\":1799059046.185,\\"level\\":\\"error\\"}\\"Busy went wrong\\"","{\\"event_id\\":\\"6ffcddb2daef412eafea04b2e144c70d\\",\\"platform\\":\\"python\\",\\"tags\\":{\\"request\\":\\"r7\\",\\"plan\\":\\"gold\\"},\\"user\\":{\\"id\\":\\"7\\"},\\"timestamp\\":1799059046.185,\\"level\\":\\"error\\"}\\"Busy went wrong\\"","{\\"event_id\\":\\"561026dd0bda4ecb83451345680bf667\\",\\"platform\\":\\"python\\",\\"tags\\":{\\"request\\":\\"r8\\",\\"plan\\":\\"free\\"},\\"user\\":{\\"id\\":\\"8\\"},\\"timestamp\\":1799059046.186,\\"level\\":\\"error\\"}\\"Busy went wrong\\"","{\\"event_id\\":\\"fde81b9dbb8f4826a4b38b4b4b18a0b5\\",\\"platform\\":\\"python\\",\\"tags\\":{\\"request\\":\\"r9\\",\\"plan\\":\\"gold\\"},\\"user\\":{\\"id\\":\\"9\\"},\\"timestamp\\":1799059046.186,\\"level\\":\\"error\\"}\\"Busy went wrong\\"","{\\"event_id\\":\\"cc8998f426f9487f8d4c9c6bd22da83a\\",\\"platform\\":\\"python\\",\\"tags\\":{\\"request\\":\\"r10\\",\\"plan\\":\\"free\\"},\\"user\\":{\\"id\\":\\"10\\"},\\"timestamp\\":1799059046.187,\\"level\\":\\"error\\"}\\"Busy went wrong\\"",NULL}
17	1	6	2027-01-04	216	f	{69ea34b3-7e9c-4f8c-b4f0-03036fb6fbc9}	{"2027-01-04 10:37:29.834+00"}	{}	\N	\N	{"level": ["error"], "sentry:user": ["ip:127.0.0.1"]}	\N	{"{\\"event_id\\":\\"69ea34b37e9c4f8cb4f003036fb6fbc9\\",\\"platform\\":\\"javascript\\",\\"timestamp\\":1799059049.834,\\"level\\":\\"error\\",\\"user\\":{\\"ip_address\\":\\"127.0.0.1\\"}}\\"no coupon\\""}
18	1	7	2027-01-04	146	f	{b955f253-352f-4cc1-a6d0-d19ad8c27bad}	{"2027-01-04 10:37:29.927+00"}	{}	"no card"	\N	{"level": ["error"]}	\N	{"{\\"event_id\\":\\"b955f253352f4cc1a6d0d19ad8c27bad\\",\\"platform\\":\\"java\\",\\"timestamp\\":1799059049.927,\\"level\\":\\"error\\"}\\"no card\\""}
20	1	9	2027-01-04	163	f	{9ececeef-b034-441a-a482-fc3c4fb81300}	{"2027-01-04 10:37:30.567+00"}	{}	\N	\N	{"level": ["error"]}	\N	{"{\\"event_id\\":\\"9ececeefb034441aa482fc3c4fb81300\\",\\"platform\\":\\"python\\",\\"timestamp\\":1799059050.567,\\"level\\":\\"error\\"}\\"Undelivered went wrong\\""}
\.


--
-- Data for Name: event_rows; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.event_rows (project_id, event_id, issue_id, received_at, id, "timestamp", block_id, "position", kept, template_id, level, platform, title, release, environment) FROM stdin;
1	eafb8be4-e335-4c2f-bf4c-4a24b1c9a0f8	1	2027-01-04 10:37:26.034+00	1	2027-01-04 10:37:26.034+00	1	1	t	d6229ded-30df-9463-c147-93c9176142b0	error	python	FormatError: Format went wrong	shop@1.0.0	prod
1	0be8e2b4-6ba4-4bcc-b1d1-e81452f2a40f	2	2027-01-04 10:37:26.179+00	2	2027-01-04 10:37:26.179+00	2	1	t	be0141df-489c-2bce-a307-a2a8c350f21e	error	python	BusyError: Busy went wrong	\N	\N
1	a593acc1-3c15-40cd-aad7-b4d5d02603ec	2	2027-01-04 10:37:26.18+00	3	2027-01-04 10:37:26.18+00	2	2	t	be0141df-489c-2bce-a307-a2a8c350f21e	error	python	BusyError: Busy went wrong	\N	\N
1	800f166b-3851-4119-9cbf-94b28da1f04c	2	2027-01-04 10:37:26.182+00	4	2027-01-04 10:37:26.182+00	2	3	t	be0141df-489c-2bce-a307-a2a8c350f21e	error	python	BusyError: Busy went wrong	\N	\N
1	5c422061-35f2-4a6c-99b7-151d102d346f	2	2027-01-04 10:37:26.183+00	5	2027-01-04 10:37:26.183+00	2	4	t	be0141df-489c-2bce-a307-a2a8c350f21e	error	python	BusyError: Busy went wrong	\N	\N
1	7120aec1-fc39-47b7-8c09-8432510cdceb	2	2027-01-04 10:37:26.183+00	6	2027-01-04 10:37:26.183+00	2	5	t	be0141df-489c-2bce-a307-a2a8c350f21e	error	python	BusyError: Busy went wrong	\N	\N
1	76b35ac2-9221-4041-97f3-4c0fa3c85eb4	2	2027-01-04 10:37:26.184+00	7	2027-01-04 10:37:26.184+00	2	6	t	be0141df-489c-2bce-a307-a2a8c350f21e	error	python	BusyError: Busy went wrong	\N	\N
1	83a69b26-19a5-4680-87a8-391903fa1c85	2	2027-01-04 10:37:26.185+00	8	2027-01-04 10:37:26.185+00	2	7	t	be0141df-489c-2bce-a307-a2a8c350f21e	error	python	BusyError: Busy went wrong	\N	\N
1	6ffcddb2-daef-412e-afea-04b2e144c70d	2	2027-01-04 10:37:26.185+00	9	2027-01-04 10:37:26.185+00	2	8	t	be0141df-489c-2bce-a307-a2a8c350f21e	error	python	BusyError: Busy went wrong	\N	\N
1	561026dd-0bda-4ecb-8345-1345680bf667	2	2027-01-04 10:37:26.186+00	10	2027-01-04 10:37:26.186+00	2	9	t	be0141df-489c-2bce-a307-a2a8c350f21e	error	python	BusyError: Busy went wrong	\N	\N
1	fde81b9d-bb8f-4826-a4b3-8b4b4b18a0b5	2	2027-01-04 10:37:26.186+00	11	2027-01-04 10:37:26.186+00	2	10	t	be0141df-489c-2bce-a307-a2a8c350f21e	error	python	BusyError: Busy went wrong	\N	\N
1	cc8998f4-26f9-487f-8d4c-9c6bd22da83a	2	2027-01-04 10:37:26.187+00	12	2027-01-04 10:37:26.187+00	2	11	t	be0141df-489c-2bce-a307-a2a8c350f21e	error	python	BusyError: Busy went wrong	\N	\N
1	02d1eede-dc6a-4ab3-993f-b2510c9de12d	4	2027-01-04 10:37:26.459+00	15	2027-01-04 10:37:26.459+00	15	1	t	d77fdbb1-d208-eeb4-e57c-11e247a3bd34	error	python	IgnoredError: Ignored went wrong	\N	\N
1	cfcedc50-4141-4e74-aa2a-669e27cbe2c9	2	2027-01-04 10:37:26.43+00	14	2027-01-04 10:37:26.43+00	14	1	t	dddb1688-6277-0a37-2e23-5f55e8845565	error	python	MergedError: Merged went wrong	\N	\N
1	5acfb2bb-8a3d-4b9d-9191-90421c37fb8b	2	2027-01-04 10:37:26.187+00	13	2027-01-04 10:37:26.187+00	2	12	f	\N	error	python	<erased>	\N	\N
1	69ea34b3-7e9c-4f8c-b4f0-03036fb6fbc9	6	2027-01-04 10:37:29.834+00	17	2027-01-04 10:37:29.834+00	17	1	t	699268ab-27e8-68d6-cc54-cb09b7374ae0	error	javascript	TypeError: no coupon	\N	\N
1	b955f253-352f-4cc1-a6d0-d19ad8c27bad	7	2027-01-04 10:37:29.927+00	18	2027-01-04 10:37:29.927+00	18	1	t	0319f07a-3f7f-9390-c963-b6ba5b1de60b	error	java	NoCard: no card	\N	\N
1	9ececeef-b034-441a-a482-fc3c4fb81300	9	2027-01-04 10:37:30.567+00	20	2027-01-04 10:37:30.567+00	20	1	t	3bef1413-6ba0-9cc1-3d80-11e8fd1045ab	error	python	UndeliveredError: Undelivered went wrong	\N	\N
\.


--
-- Data for Name: event_templates_20270104; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.event_templates_20270104 (project_id, id, day, template) FROM stdin;
1	d6229ded-30df-9463-c147-93c9176142b0	2027-01-04	{"exception":{"values":[{"type":"FormatError","value":%3$s,"stacktrace":{"frames":[{"filename":"app/main.py","function":"main","lineno":3,"context_line":"run()","in_app":true,"abs_path":"app/main.py"},{"filename":"app/work.py","function":"do_Format","lineno":12,"context_line":"raise problem","in_app":true,"vars":%2$s,"abs_path":"app/work.py"}]}}]},%1$s
1	be0141df-489c-2bce-a307-a2a8c350f21e	2027-01-04	{"exception":{"values":[{"type":"BusyError","value":%2$s,"stacktrace":{"frames":[{"filename":"app/main.py","function":"main","lineno":3,"context_line":"run()","in_app":true,"abs_path":"app/main.py"},{"filename":"app/work.py","function":"do_Busy","lineno":12,"context_line":"raise problem","in_app":true,"abs_path":"app/work.py"}]}}]},%1$s
1	dddb1688-6277-0a37-2e23-5f55e8845565	2027-01-04	{"exception":{"values":[{"type":"MergedError","value":%2$s,"stacktrace":{"frames":[{"filename":"app/main.py","function":"main","lineno":3,"context_line":"run()","in_app":true,"abs_path":"app/main.py"},{"filename":"app/work.py","function":"do_Merged","lineno":12,"context_line":"raise problem","in_app":true,"abs_path":"app/work.py"}]}}]},%1$s
1	d77fdbb1-d208-eeb4-e57c-11e247a3bd34	2027-01-04	{"exception":{"values":[{"type":"IgnoredError","value":%2$s,"stacktrace":{"frames":[{"filename":"app/main.py","function":"main","lineno":3,"context_line":"run()","in_app":true,"abs_path":"app/main.py"},{"filename":"app/work.py","function":"do_Ignored","lineno":12,"context_line":"raise problem","in_app":true,"abs_path":"app/work.py"}]}}]},%1$s
1	699268ab-27e8-68d6-cc54-cb09b7374ae0	2027-01-04	{"exception":{"values":[{"type":"TypeError","value":%2$s,"stacktrace":{"frames":[{"filename":"src/cart.ts","lineno":18,"colno":1,"in_app":true,"abs_path":"https://shop.example.com/src/cart.ts","data":{"sourcemap":"~/a.js.map"},"pre_context":["  [1].forEach(() => {","    new Cart().total();","  });","};",""],"context_line":"checkout();","post_context":[""]},{"function":"checkout","filename":"src/cart.ts","lineno":13,"colno":7,"in_app":true,"abs_path":"https://shop.example.com/src/cart.ts","data":{"sourcemap":"~/a.js.map"},"pre_context":["function applyDiscount(coupon: { rate: number } | null): number {","  throw new TypeError('no coupon ' + coupon);","}","","const checkout = () => {"],"context_line":"  [1].forEach(() => {","post_context":["    new Cart().total();","  });","};","","checkout();"]},{"filename":"src/cart.ts","lineno":14,"colno":16,"in_app":true,"abs_path":"https://shop.example.com/src/cart.ts","function":"<anonymous>","data":{"sourcemap":"~/a.js.map"},"pre_context":["  throw new TypeError('no coupon ' + coupon);","}","","const checkout = () => {","  [1].forEach(() => {"],"context_line":"    new Cart().total();","post_context":["  });","};","","checkout();",""]},{"function":"Cart.total","filename":"src/cart.ts","lineno":4,"colno":32,"in_app":true,"abs_path":"https://shop.example.com/src/cart.ts","data":{"sourcemap":"~/a.js.map"},"pre_context":["class Cart {","  items: string[] = [];","  total(): number {"],"context_line":"    return this.items.length + applyDiscount(null);","post_context":["  }","}","","function applyDiscount(coupon: { rate: number } | null): number {","  throw new TypeError('no coupon ' + coupon);"]},{"function":"applyDiscount","filename":"src/cart.ts","lineno":9,"colno":9,"in_app":true,"abs_path":"https://shop.example.com/src/cart.ts","data":{"sourcemap":"~/a.js.map"},"pre_context":["    return this.items.length + applyDiscount(null);","  }","}","","function applyDiscount(coupon: { rate: number } | null): number {"],"context_line":"  throw new TypeError('no coupon ' + coupon);","post_context":["}","","const checkout = () => {","  [1].forEach(() => {","    new Cart().total();"]}]},"raw_stacktrace":{"frames":[{"filename":"/static/app.js","lineno":1,"colno":159,"in_app":true,"abs_path":"https://shop.example.com/static/app.js"},{"function":"e","filename":"/static/app.js","lineno":1,"colno":127,"in_app":true,"abs_path":"https://shop.example.com/static/app.js"},{"filename":"/static/app.js","lineno":1,"colno":148,"in_app":true,"abs_path":"https://shop.example.com/static/app.js"},{"function":"n.total","filename":"/static/app.js","lineno":1,"colno":51,"in_app":true,"abs_path":"https://shop.example.com/static/app.js"},{"function":"r","filename":"/static/app.js","lineno":1,"colno":80,"in_app":true,"abs_path":"https://shop.example.com/static/app.js"}]}}]},"debug_meta":{"images":[{"type":"sourcemap","code_file":"https://shop.example.com/static/app.js","debug_id":"0b5c7e52-3f0a-4d19-8a44-6c1e9f2b7d01"}]},%1$s
1	0319f07a-3f7f-9390-c963-b6ba5b1de60b	2027-01-04	{"exception":{"values":[{"type":"NoCard","module":"com.example","value":%2$s,"stacktrace":{"frames":[{"module":"com.example.Cart","function":"pay","filename":"Cart.kt","lineno":12,"abs_path":"Cart.kt","in_app":true},{"module":"com.example.Wallet","function":"charge","filename":"Money.kt","lineno":22,"abs_path":"Money.kt","in_app":true}]},"raw_type":"b","raw_module":"a","raw_stacktrace":{"frames":[{"module":"a.a","function":"a","filename":"SourceFile","lineno":3,"abs_path":"SourceFile","in_app":true}]}}]},"debug_meta":{"images":[{"type":"proguard","uuid":"0b5c7e52-3f0a-4d19-8a44-6c1e9f2b7d02"}]},%1$s
1	3bef1413-6ba0-9cc1-3d80-11e8fd1045ab	2027-01-04	{"exception":{"values":[{"type":"UndeliveredError","value":%2$s,"stacktrace":{"frames":[{"filename":"app/main.py","function":"main","lineno":3,"context_line":"run()","in_app":true,"abs_path":"app/main.py"},{"filename":"app/work.py","function":"do_Undelivered","lineno":12,"context_line":"raise problem","in_app":true,"abs_path":"app/work.py"}]}}]},%1$s
\.


--
-- Data for Name: failed_events; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.failed_events (id, project_id, event_id, failed_at, reason, batch, kind, blob_key) FROM stdin;
1	1	2acdffaf-9000-404e-a3a0-371ee777ef56	2027-01-04 10:37:30.049789+00	new row for relation "issues" violates check constraint "broken"	{"id":"p1-436-1799059050056-fadf260f157744a48e1732ee5428b29f","data":{"v":2,"size":541,"events":1,"batch":"Cw4BAICqqqrq/+6XSzjwKQJAwUPd3D0MTO7hl4uHg4G4mWi4gusGi5m7g4GZ7X5Bqe+KJeiGw+EwDDDGAYZhQhi4DT3eoMBV/mqBzBJqAV0uaHgYjWHTaa2P+ih8YH1o9yJt24o5/UDt267Tp04fu65tlL5e180CeQ2Sqo0BtGBmN0kBXRbUdxIQzmydjL85xwyFmd0kIPxNWmvdQKFUHh418yCgBSazl+JBq7FOAnsfHHBK355t2KU3FMwUBmYSDHAIBWeDhAg6KAwxVHnVvo03IOQpfH5BwYaeUwLVPIkC30qfuN5BYPuiqyJz/oz5Ic7H2J8vox2v+4bPxmyLbFOONycee9QPmK3XtaD/tqczezuC1HaN5LiamD0I6V3vMUChWi+lsk+g9LLs4kMAJ7M4ECQbsvUDR6V4+5RQt88cwz82Aw=="}}	event	\N
\.


--
-- Data for Name: first_run_links; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.first_run_links (token_hash) FROM stdin;
\.


--
-- Data for Name: form_submissions; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.form_submissions (id, outcome, is_anonymous, expires_at) FROM stdin;
\.


--
-- Data for Name: github_deliveries; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.github_deliveries (id, project_id, delivery_id, type, facts, state, result, received_at) FROM stdin;
\.


--
-- Data for Name: github_links; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.github_links (issue_id, name, changed_at) FROM stdin;
\.


--
-- Data for Name: github_repositories; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.github_repositories (project_id, name, url, pinged_at) FROM stdin;
\.


--
-- Data for Name: imported_issues; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.imported_issues (project_id, sentry_id, issue_id, times_seen, users_seen, last_seen, status, assignee, comment_count, comment_ids) FROM stdin;
\.


--
-- Data for Name: imported_items; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.imported_items (item, project_id) FROM stdin;
\.


--
-- Data for Name: installation; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.installation (only_row, id, url, queue_on_redis, blob_store, blob_folder, former_blob_folders, top_level_blobs, heartbeat, copied_at, former_ids, cluster_inode, last_untagged_event_id) FROM stdin;
t	32c67a5b-72f3-4292-b996-b3a9a6469a29	https://errors.example.com	f	\N	9f1f384f-2f90-4111-94f5-6c589cc982ad	{}	none	1	\N	{}	10404273-1799059041871646208	0
\.


--
-- Data for Name: issue_redirects; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.issue_redirects (old_id, short_id, issue_id) FROM stdin;
3	DEFAULT-3	2
\.


--
-- Data for Name: issue_users; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.issue_users (issue_id, user_hash) FROM stdin;
1	cdf9256d-5f64-78a6-487b-c9edfd4b8c99
2	5f296a94-9b2b-2fcb-ad71-c66b16adac72
2	d6c35beb-83a4-bdea-e902-5c467828e9cb
2	0c2ab668-3e6f-686f-c07f-5a6842a2db45
2	104210a6-1377-ac83-14a0-412ccea80e96
2	9d86c73b-7c20-f6b8-80d4-b798eec893a6
2	e0a9a5ca-785a-4dd7-53e1-cdd058f313a8
2	c98a0c06-7b90-ba8b-c403-70034dbf64e5
2	38c0d223-234d-5d16-5285-ecab76f8bc0a
2	ca69486d-e8ed-b1ac-71bb-b48fb42acd48
2	9a9edf62-4641-0d3c-7c50-99ad2db24aa9
2	855cde70-5afe-eed9-2cc0-7f2e136b1d46
6	3a96e9c9-64e5-7483-0580-4256c31f5bcf
\.


--
-- Data for Name: issues_to_rehash; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.issues_to_rehash (project_id, issue_id) FROM stdin;
\.


--
-- Data for Name: log_fields; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.log_fields (project_id, name, "position") FROM stdin;
\.


--
-- Data for Name: login_attempts; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.login_attempts (bucket_hash, attempts, expires_at) FROM stdin;
\\x53c59cf0b148a0755fc2f0e1663942628a406aa205cb0c9d6ccea3595f13eb54	0	2027-01-04 10:52:24.431984+00
\\x487e1d0eea4fc0f76952a041276212c9b187b401cea32f01c4820862d6f6343c	0	2027-01-04 10:52:24.433982+00
\.


--
-- Data for Name: login_links; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.login_links (token_hash, user_id, purpose, expires_at) FROM stdin;
\.


--
-- Data for Name: monitor_configs; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.monitor_configs (project_id, slug, schedule, timezone, checkin_margin, max_runtime, failure_issue_threshold, recovery_threshold, paused, configured_at, config_error, config_error_at) FROM stdin;
1	database	0 3 1 1 *	UTC	1	30	1	1	f	2027-01-04 10:37:26.034+00	\N	\N
\.


--
-- Data for Name: monitors; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.monitors (id, project_id, slug, environment, health, created_at, last_check_in, next_due, counted_from, evaluated_until, evaluate_at, issue_hash) FROM stdin;
1	1	database	production	waiting	2027-01-04 10:37:26.081347+00	2027-01-04 10:37:26.034+00	2028-01-01 03:00:00+00	\N	2027-01-04 10:37:26.034+00	2027-01-04 10:37:26.034+00	\N
\.


--
-- Data for Name: notification_settings; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.notification_settings (user_id, enabled, period_ends_at, period_mails) FROM stdin;
\.


--
-- Data for Name: origin; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.origin (only_row, database_oid, written_by) FROM stdin;
t	13572	728
\.


--
-- Data for Name: outbox; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.outbox (id, project_id, topic, queue_id, payload, attempts, due_at, busy_until) FROM stdin;
1	1	notification	3	1	1	2027-01-04 10:37:31.634447+00	\N
2	1	notification	3	2	1	2027-01-04 10:37:32.752002+00	\N
4	1	alert	1	1	1	2027-01-04 10:37:33.581771+00	\N
\.


--
-- Data for Name: packing; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.packing (only_row, packed_through) FROM stdin;
t	0
\.


--
-- Data for Name: pending_notifications; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.pending_notifications (id, user_id, project_id, activity_ids) FROM stdin;
1	3	1	{3}
2	3	1	{4}
\.


--
-- Data for Name: project_keys; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.project_keys (key, project_id, secret, active, rate_limit, created_at, name) FROM stdin;
2c628ba67c5142a2a5f7c403f8ebe048	1	420eb5a6bda44db0a3ead3fad8cd42b1	t	\N	2027-01-04 10:37:22.533776+00	\N
\.


--
-- Data for Name: project_state; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.project_state (project_id, settings, issue_counter) FROM stdin;
1	{"visibility": ["teams"], "retention-days": ["off"]}	8
\.


--
-- Data for Name: reports; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.reports (id, project_id, report_id, event_id, received_at, name, email, comments, url, release, environment, user_data, tags) FROM stdin;
1	1	eafb8be4-e335-4c2f-bf4c-4a24b1c9a0f8	eafb8be4-e335-4c2f-bf4c-4a24b1c9a0f8	2027-01-04 10:37:26.034+00	Dee	dee@example.com	database	\N	\N	\N	\N	\N
2	1	538f6fde-aecc-4488-8add-e4129a29d069	\N	2027-01-04 10:37:26.034+00	\N	\N	database feedback	\N	\N	\N	\N	{}
3	1	399f0d92-d790-40e1-8833-bfd67651cddc	\N	2027-01-04 10:37:29.697+00	\N	\N	With a picture	\N	\N	\N	\N	{}
\.


--
-- Data for Name: saved_batches; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.saved_batches (id, saved_at) FROM stdin;
62925c75-f79b-4610-aedc-76e459140a68	2027-01-04 10:37:26.081347+00
d28f1a9c-3b2c-45c3-9e32-8a1c533cd908	2027-01-04 10:37:26.37265+00
ec2ebe9d-7564-4fb2-967d-ed6c4c60c512	2027-01-04 10:37:26.442276+00
7349dbe3-48d0-4e15-815d-42ff546b993a	2027-01-04 10:37:26.540194+00
15c3aa9a-588b-4396-ae05-3a9ccfd0d054	2027-01-04 10:37:26.640634+00
1ae014c2-8743-443d-ab8c-45e8e90e2e7e	2027-01-04 10:37:29.714639+00
118f744f-468d-43c4-8e3f-bf534bb53d27	2027-01-04 10:37:29.90259+00
f7399b28-c8c2-428f-85cc-1227c755bb3d	2027-01-04 10:37:29.954176+00
06c12919-d521-4966-827e-a67fbea1fef5	2027-01-04 10:37:30.049789+00
8c6a5f41-8e16-4312-a361-b7002da6db83	2027-01-04 10:37:30.576476+00
\.


--
-- Data for Name: saved_searches; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.saved_searches (id, user_id, name, list, parameters) FROM stdin;
1	3	Gold customers	issues	{"sort": "", "query": "plan:gold", "period": "", "status": "", "project": "", "environment": ""}
\.


--
-- Data for Name: schedule_clock; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.schedule_clock (seen_at, jumped_from, jumped_to, wait) FROM stdin;
2027-01-04 10:37:28.511469+00	\N	\N	00:00:00
\.


--
-- Data for Name: session_counts; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.session_counts (id, project_id, hour, release, environment, sessions, errored, unhandled, abnormal, crashed, users, errored_users, unhandled_users, abnormal_users, crashed_users, anr_users, foreground_anr_users) FROM stdin;
1	1	2027-01-04 10:00:00+00	shop@1.0.0	database	4	0	0	0	1	\\xb0028b75	\\x	\\x	\\x	\\xb0028b75	\\x	\\x
\.


--
-- Data for Name: sessions; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.sessions (token_hash, user_id, expires_at) FROM stdin;
\\xe648421ac4598ee71adb3708e16d89c058c286cbdd88ffdb9294a62ba25c0e2b	3	2027-02-03 10:37:24.452179+00
\.


--
-- Data for Name: tag_counts; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.tag_counts (issue_id, times_seen, first_seen, last_seen, key, value) FROM stdin;
2	1	2027-01-04 10:37:26.179+00	2027-01-04 10:37:26.179+00	request	r0
2	6	2027-01-04 10:37:26.179+00	2027-01-04 10:37:26.187+00	plan	free
2	1	2027-01-04 10:37:26.179+00	2027-01-04 10:37:26.179+00	sentry:user	id:0
2	1	2027-01-04 10:37:26.18+00	2027-01-04 10:37:26.18+00	request	r1
2	1	2027-01-04 10:37:26.18+00	2027-01-04 10:37:26.18+00	sentry:user	id:1
2	1	2027-01-04 10:37:26.182+00	2027-01-04 10:37:26.182+00	request	r2
2	1	2027-01-04 10:37:26.182+00	2027-01-04 10:37:26.182+00	sentry:user	id:2
2	1	2027-01-04 10:37:26.183+00	2027-01-04 10:37:26.183+00	request	r3
2	1	2027-01-04 10:37:26.183+00	2027-01-04 10:37:26.183+00	sentry:user	id:3
2	1	2027-01-04 10:37:26.183+00	2027-01-04 10:37:26.183+00	request	r4
2	1	2027-01-04 10:37:26.183+00	2027-01-04 10:37:26.183+00	sentry:user	id:4
2	1	2027-01-04 10:37:26.184+00	2027-01-04 10:37:26.184+00	request	r5
2	1	2027-01-04 10:37:26.184+00	2027-01-04 10:37:26.184+00	sentry:user	id:5
2	1	2027-01-04 10:37:26.185+00	2027-01-04 10:37:26.185+00	request	r6
2	1	2027-01-04 10:37:26.185+00	2027-01-04 10:37:26.185+00	sentry:user	id:6
2	1	2027-01-04 10:37:26.185+00	2027-01-04 10:37:26.185+00	request	r7
2	1	2027-01-04 10:37:26.185+00	2027-01-04 10:37:26.185+00	sentry:user	id:7
2	11	2027-01-04 10:37:26.179+00	2027-01-04 10:37:26.187+00	level	error
2	5	2027-01-04 10:37:26.18+00	2027-01-04 10:37:26.187+00	plan	gold
\.


--
-- Data for Name: tag_keys; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.tag_keys (project_id, key) FROM stdin;
1	from
1	level
1	environment
1	sentry:release
1	sentry:user
1	request
1	plan
\.


--
-- Data for Name: team_members; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.team_members (team_id, user_id, role, from_group) FROM stdin;
1	3	member	f
\.


--
-- Data for Name: thinned_issues; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.thinned_issues (issue_id, project_id, cutoff) FROM stdin;
\.


--
-- Data for Name: token_projects; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.token_projects (token_id, project_id) FROM stdin;
1	1
\.


--
-- Data for Name: uptime; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.uptime (id, spool, since, until, spooled, stopped) FROM stdin;
15fa8694-2fdb-4218-999f-4574dfebad84	a16998090cf35775	2027-01-04 10:37:23.5+00	2027-01-04 10:37:31.579+00	{}	f
ec3fb79a-1703-4cbd-af39-281547b1921c	a16998090cf35775	2027-01-04 10:37:32.479+00	2027-01-04 10:37:32.479+00	{"1": 1799059051661}	f
\.


--
-- Data for Name: users; Type: TABLE DATA; Schema: internal; Owner: -
--

COPY internal.users (id, email, role, password_hash, created_at, last_login_at, oidc_issuer, oidc_subject, oidc_lapses_at, self_registered, email_unverified) FROM stdin;
1	ada@example.com	admin	$argon2id$v=19$m=19456,t=2,p=1$Vr1fbJqk4ZFHSH6sigjc1Q$r/H7Ezb9l45zbVtvkAIkdzTpQe8bdqd/laevShwNu10	2027-01-04 10:37:24.200631+00	\N	\N	\N	\N	f	f
2	cy@example.com	member	$argon2id$v=19$m=19456,t=2,p=1$j3NXbrs05Om6Uvd2KdVwTA$+JDC9FveFQML/UzGP6f/DQE9gL79e+3ac415QdSI3Ds	2027-01-04 10:37:24.263051+00	\N	\N	\N	\N	f	f
3	bo@example.com	member	$argon2id$v=19$m=19456,t=2,p=1$rSuBPoyg6sJzEFr1KIk9Jw$rRCwTw3vqlq7MjFP3gTTmslCA9IcAJxEH1bJi0aPPRE	2027-01-04 10:37:24.274537+00	2027-01-04 10:37:24.452179+00	\N	\N	\N	f	f
\.


--
-- Data for Name: audit_log; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.audit_log (id, created_at, actor, action, project, details) FROM stdin;
1	2027-01-04 10:37:24.11902+00	command line	project.set	default	{"settings": ["retention-days off"]}
2	2027-01-04 10:37:24.209094+00	command line	user.create	\N	{"role": "admin", "email": "ada@example.com"}
3	2027-01-04 10:37:24.266893+00	command line	user.create	\N	{"role": "member", "email": "cy@example.com"}
4	2027-01-04 10:37:24.277674+00	command line	user.create	\N	{"role": "member", "email": "bo@example.com"}
5	2027-01-04 10:37:24.456326+00	bo@example.com	login.success	\N	{"method": "password", "address": "127.0.0.1"}
6	2027-01-04 10:37:24.871443+00	command line	team.create	\N	{"team": "shop"}
7	2027-01-04 10:37:25.262135+00	command line	team.add	\N	{"role": "member", "team": "shop", "email": "bo@example.com"}
8	2027-01-04 10:37:25.639753+00	command line	team.grant	default	{"team": "shop", "visibility": "teams"}
9	2027-01-04 10:37:26.020397+00	command line	token.create	\N	{"id": 1, "name": "ci", "user": null, "scopes": ["read", "write", "releases"], "projects": ["default"]}
10	2027-01-04 10:37:27.196754+00	command line	issue.merge	default	{"into": "DEFAULT-2", "issues": [3]}
11	2027-01-04 10:37:28.318169+00	command line	issue.discard	default	{"count": 1, "issues": [5]}
12	2027-01-04 10:37:29.597093+00	command line	person.erase	\N	{"by": ["userId"], "events": 1, "failed": 0, "feedback": 0, "attachments": 0}
13	2027-01-04 10:37:30.55498+00	command line	alert.add	default	{"id": 1, "target": "ops@example.com"}
\.


--
-- Data for Name: deploys; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.deploys (id, release_id, environment, name, url, started_at, finished_at) FROM stdin;
1	1	prod	\N	\N	\N	2027-01-04 10:37:29.74+00
\.


--
-- Data for Name: environments; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.environments (id, project_id, name, first_seen, last_seen) FROM stdin;
1	1	prod	2027-01-04 10:37:26.034+00	2027-01-04 10:37:26.034+00
\.


--
-- Data for Name: hourly_counts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.hourly_counts (project_id, issue_id, hour, count, release, environment) FROM stdin;
1	1	2027-01-04 10:00:00+00	1	shop@1.0.0	prod
1	4	2027-01-04 10:00:00+00	1		
1	2	2027-01-04 10:00:00+00	13		
1	6	2027-01-04 10:00:00+00	1		
1	7	2027-01-04 10:00:00+00	1		
1	9	2027-01-04 10:00:00+00	1		
\.


--
-- Data for Name: issue_activity; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.issue_activity (id, issue_id, at, type, actor, data, user_id) FROM stdin;
1	2	2027-01-04 10:37:27.194608+00	merged	command line	{"short_ids": ["DEFAULT-3"]}	\N
2	4	2027-01-04 10:37:27.698718+00	ignored	command line	{}	\N
3	1	2027-01-04 10:37:28.961031+00	assigned	command line	{"assignee": "bo@example.com"}	\N
4	1	2027-01-04 10:37:29.683552+00	comment	token ci	{"text": "Seen before."}	\N
\.


--
-- Data for Name: issue_hashes; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.issue_hashes (project_id, hash, issue_id, discard_id, version, source, parts) FROM stdin;
1	81c6c3e9-af14-7b01-b591-19d30dd51e3a	1	\N	2	app	["type: FormatError","main.py in main: run()","work.py in do_Format: raise problem"]
1	59f584e7-2dbe-653b-321f-329bb2b77bea	2	\N	2	app	["type: BusyError","main.py in main: run()","work.py in do_Busy: raise problem"]
1	a113a085-5f84-938d-dd01-06a08b6bffaf	4	\N	2	app	["type: IgnoredError","main.py in main: run()","work.py in do_Ignored: raise problem"]
1	8b58f89e-8e48-b586-4d4d-a16e7f88d45c	2	\N	2	app	["type: MergedError","main.py in main: run()","work.py in do_Merged: raise problem"]
1	9f707eba-04b3-7f3d-43f3-09f28cd334d4	\N	5	2	app	[]
1	9907abc6-3be1-4072-0d39-87e47b7b7e17	6	\N	2	app	["type: TypeError","cart in ?: checkout();","cart in ?: [1].forEach(() => {","cart in ?: new Cart().total();","cart in ?: return this.items.length + applyDiscount(null);","cart in ?: throw new TypeError('no coupon ' + coupon);"]
1	02029eb5-e88e-0223-5cc4-893b44d1a3e7	7	\N	2	app	["type: NoCard","com.example.Cart in pay","com.example.Wallet in charge"]
1	14a49f12-0763-451b-d552-ec910a1e1d02	9	\N	2	app	["type: UndeliveredError","main.py in main: run()","work.py in do_Undelivered: raise problem"]
\.


--
-- Data for Name: issue_releases; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.issue_releases (project_id, issue_id, times_seen, first_seen, last_seen, release, environment) FROM stdin;
1	1	1	2027-01-04 10:37:26.034+00	2027-01-04 10:37:26.034+00	shop@1.0.0	prod
1	4	1	2027-01-04 10:37:26.459+00	2027-01-04 10:37:26.459+00		
1	2	13	2027-01-04 10:37:26.179+00	2027-01-04 10:37:26.43+00		
1	6	1	2027-01-04 10:37:29.834+00	2027-01-04 10:37:29.834+00		
1	7	1	2027-01-04 10:37:29.927+00	2027-01-04 10:37:29.927+00		
1	9	1	2027-01-04 10:37:30.567+00	2027-01-04 10:37:30.567+00		
\.


--
-- Data for Name: issues; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.issues (id, project_id, number, short_id, title, culprit, level, platform, logger, status, times_seen, users_seen, first_seen, last_seen, first_release, first_release_at, last_release, last_release_at, active_at, regressed_at, resolved_at, resolution, resolution_release, ignored_until, ignored_until_count, spare_event_id, ignored_until_hourly, escalated_at, assignee_user_id, assignee_team_id, causes) FROM stdin;
4	1	4	DEFAULT-4	IgnoredError: Ignored went wrong	app/work.py in do_Ignored	error	python	\N	ignored	1	0	2027-01-04 10:37:26.459+00	2027-01-04 10:37:26.459+00	\N	\N	\N	\N	2027-01-04 10:37:26.543+00	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	
1	1	1	DEFAULT-1	FormatError: Format went wrong	app/work.py in do_Format	error	python	\N	unresolved	1	1	2027-01-04 10:37:26.034+00	2027-01-04 10:37:26.034+00	shop@1.0.0	2027-01-04 10:37:26.034+00	shop@1.0.0	2027-01-04 10:37:26.034+00	2027-01-04 10:37:26.092+00	\N	\N	\N	\N	\N	\N	\N	\N	\N	3	\N	
2	1	2	DEFAULT-2	MergedError: Merged went wrong	app/work.py in do_Merged	error	python	\N	unresolved	13	12	2027-01-04 10:37:26.179+00	2027-01-04 10:37:26.43+00	\N	\N	\N	\N	2027-01-04 10:37:26.376+00	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
6	1	6	DEFAULT-6	TypeError: no coupon	applyDiscount(src/cart.ts)	error	javascript	\N	unresolved	1	1	2027-01-04 10:37:29.834+00	2027-01-04 10:37:29.834+00	\N	\N	\N	\N	2027-01-04 10:37:29.907+00	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	
7	1	7	DEFAULT-7	NoCard: no card	com.example.Wallet in charge	error	java	\N	unresolved	1	0	2027-01-04 10:37:29.927+00	2027-01-04 10:37:29.927+00	\N	\N	\N	\N	2027-01-04 10:37:29.957+00	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	
9	1	8	DEFAULT-8	UndeliveredError: Undelivered went wrong	app/work.py in do_Undelivered	error	python	\N	unresolved	1	0	2027-01-04 10:37:30.567+00	2027-01-04 10:37:30.567+00	\N	\N	\N	\N	2027-01-04 10:37:30.579+00	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	
\.


--
-- Data for Name: knex_migrations; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.knex_migrations (id, name, batch, migration_time) FROM stdin;
1	0001_projects.sql	1	2027-01-04 10:37:22.534+00
2	0002_issues.sql	1	2027-01-04 10:37:22.555+00
3	0003_events.sql	1	2027-01-04 10:37:22.57+00
4	0004_pipeline.sql	1	2027-01-04 10:37:22.579+00
5	0005_sentry8_views.sql	1	2027-01-04 10:37:22.583+00
6	0006_users.sql	1	2027-01-04 10:37:22.593+00
7	0007_api.sql	1	2027-01-04 10:37:22.612+00
8	0008_integrations.sql	1	2027-01-04 10:37:22.631+00
9	0009_maintenance.sql	1	2027-01-04 10:37:22.633+00
10	0010_settings_and_disk.sql	1	2027-01-04 10:37:22.637+00
11	0011_blob_owners.sql	1	2027-01-04 10:37:22.644+00
12	0012_failed_items.sql	1	2027-01-04 10:37:22.645+00
13	0013_outcome_categories.sql	1	2027-01-04 10:37:22.647+00
14	0014_outbox.sql	1	2027-01-04 10:37:22.654+00
15	0015_blocks.sql	1	2027-01-04 10:37:22.666+00
16	0016_upgrade_and_packing.sql	1	2027-01-04 10:37:22.669+00
17	0017_teams_and_audit_log.sql	1	2027-01-04 10:37:22.683+00
18	0019_login_links_and_oidc.sql	1	2027-01-04 10:37:22.688+00
19	0020_erasures.sql	1	2027-01-04 10:37:22.691+00
20	0021_search.sql	1	2027-01-04 10:37:22.696+00
21	0022_triage.sql	1	2027-01-04 10:37:22.697+00
22	0023_assignment.sql	1	2027-01-04 10:37:22.704+00
23	0024_forms.sql	1	2027-01-04 10:37:22.713+00
24	0025_grouping_version_2.sql	1	2027-01-04 10:37:22.718+00
25	0026_proguard.sql	1	2027-01-04 10:37:22.719+00
26	0027_monitors.sql	1	2027-01-04 10:37:22.736+00
27	0028_release_health.sql	1	2027-01-04 10:37:22.745+00
28	0029_feedback.sql	1	2027-01-04 10:37:22.747+00
29	0030_sentry_import.sql	1	2027-01-04 10:37:22.753+00
30	0032_project_platform.sql	1	2027-01-04 10:37:22.754+00
\.


--
-- Data for Name: knex_migrations_lock; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.knex_migrations_lock (index, is_locked) FROM stdin;
1	0
\.


--
-- Data for Name: outcomes; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.outcomes (project_id, hour, outcome, reason, count, category) FROM stdin;
1	2027-01-04 10:00:00+00	stored	session	1	session
1	2027-01-04 10:00:00+00	stored	check_in	1	monitor
1	2027-01-04 10:00:00+00	stored	sessions	1	session
1	2027-01-04 10:00:00+00	stored	client_report	1	internal
1	2027-01-04 10:00:00+00	client_discard	queue_overflow	2	error
1	2027-01-04 10:00:00+00	stored	attachment	2	attachment
1	2027-01-04 10:00:00+00	stored	user_report	3	feedback
1	2027-01-04 10:00:00+00	stored	event	19	error
\.


--
-- Data for Name: projects; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.projects (id, slug, name, created_at, first_event_at, platform) FROM stdin;
1	default	default	2027-01-04 10:37:22.518106+00	2027-01-04 10:37:26.034+00	\N
\.


--
-- Data for Name: release_commits; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.release_commits (release_id, "position", commit_id, repository, message, author_name, author_email, committed_at) FROM stdin;
1	0	cccccccccccccccccccccccccccccccccccccccc	\N	Add a cart	\N	\N	2027-01-04 10:37:29.717+00
\.


--
-- Data for Name: releases; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.releases (id, project_id, version, created_at, first_seen, last_seen, released_at, ref, url, declared) FROM stdin;
1	1	shop@1.0.0	2027-01-04 10:37:26.081347+00	2027-01-04 10:37:26.034+00	2027-01-04 10:37:26.034+00	\N	\N	\N	t
\.


--
-- Data for Name: team_projects; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.team_projects (team_id, project_id) FROM stdin;
1	1
\.


--
-- Data for Name: teams; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.teams (id, slug, name, created_at) FROM stdin;
1	shop	shop	2027-01-04 10:37:24.867586+00
\.


--
-- Name: alert_deliveries_id_seq; Type: SEQUENCE SET; Schema: internal; Owner: -
--

SELECT pg_catalog.setval('internal.alert_deliveries_id_seq', 1, true);


--
-- Name: alerts_id_seq; Type: SEQUENCE SET; Schema: internal; Owner: -
--

SELECT pg_catalog.setval('internal.alerts_id_seq', 1, true);


--
-- Name: api_tokens_id_seq; Type: SEQUENCE SET; Schema: internal; Owner: -
--

SELECT pg_catalog.setval('internal.api_tokens_id_seq', 1, true);


--
-- Name: attachment_rows_id_seq; Type: SEQUENCE SET; Schema: internal; Owner: -
--

SELECT pg_catalog.setval('internal.attachment_rows_id_seq', 2, true);


--
-- Name: bundle_files_id_seq; Type: SEQUENCE SET; Schema: internal; Owner: -
--

SELECT pg_catalog.setval('internal.bundle_files_id_seq', 3, true);


--
-- Name: bundles_id_seq; Type: SEQUENCE SET; Schema: internal; Owner: -
--

SELECT pg_catalog.setval('internal.bundles_id_seq', 2, true);


--
-- Name: check_ins_id_seq; Type: SEQUENCE SET; Schema: internal; Owner: -
--

SELECT pg_catalog.setval('internal.check_ins_id_seq', 1, true);


--
-- Name: deploy_ids; Type: SEQUENCE SET; Schema: internal; Owner: -
--

SELECT pg_catalog.setval('internal.deploy_ids', 1, true);


--
-- Name: event_ids; Type: SEQUENCE SET; Schema: internal; Owner: -
--

SELECT pg_catalog.setval('internal.event_ids', 20, true);


--
-- Name: failed_events_id_seq; Type: SEQUENCE SET; Schema: internal; Owner: -
--

SELECT pg_catalog.setval('internal.failed_events_id_seq', 1, true);


--
-- Name: github_deliveries_id_seq; Type: SEQUENCE SET; Schema: internal; Owner: -
--

SELECT pg_catalog.setval('internal.github_deliveries_id_seq', 1, false);


--
-- Name: log_fields_position_seq; Type: SEQUENCE SET; Schema: internal; Owner: -
--

SELECT pg_catalog.setval('internal.log_fields_position_seq', 1, false);


--
-- Name: monitors_id_seq; Type: SEQUENCE SET; Schema: internal; Owner: -
--

SELECT pg_catalog.setval('internal.monitors_id_seq', 1, true);


--
-- Name: outbox_id_seq; Type: SEQUENCE SET; Schema: internal; Owner: -
--

SELECT pg_catalog.setval('internal.outbox_id_seq', 4, true);


--
-- Name: pending_notifications_id_seq; Type: SEQUENCE SET; Schema: internal; Owner: -
--

SELECT pg_catalog.setval('internal.pending_notifications_id_seq', 2, true);


--
-- Name: project_ids; Type: SEQUENCE SET; Schema: internal; Owner: -
--

SELECT pg_catalog.setval('internal.project_ids', 2, false);


--
-- Name: reports_id_seq; Type: SEQUENCE SET; Schema: internal; Owner: -
--

SELECT pg_catalog.setval('internal.reports_id_seq', 3, true);


--
-- Name: saved_searches_id_seq; Type: SEQUENCE SET; Schema: internal; Owner: -
--

SELECT pg_catalog.setval('internal.saved_searches_id_seq', 1, true);


--
-- Name: session_counts_id_seq; Type: SEQUENCE SET; Schema: internal; Owner: -
--

SELECT pg_catalog.setval('internal.session_counts_id_seq', 1, true);


--
-- Name: users_id_seq; Type: SEQUENCE SET; Schema: internal; Owner: -
--

SELECT pg_catalog.setval('internal.users_id_seq', 3, true);


--
-- Name: audit_log_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.audit_log_id_seq', 14, true);


--
-- Name: environments_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.environments_id_seq', 1, true);


--
-- Name: issue_activity_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.issue_activity_id_seq', 4, true);


--
-- Name: issues_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.issues_id_seq', 9, true);


--
-- Name: knex_migrations_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.knex_migrations_id_seq', 30, true);


--
-- Name: knex_migrations_lock_index_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.knex_migrations_lock_index_seq', 1, true);


--
-- Name: releases_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.releases_id_seq', 3, true);


--
-- Name: teams_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.teams_id_seq', 1, true);


--
-- Name: alert_deliveries alert_deliveries_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.alert_deliveries
    ADD CONSTRAINT alert_deliveries_pkey PRIMARY KEY (id);


--
-- Name: alert_watches alert_watches_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.alert_watches
    ADD CONSTRAINT alert_watches_pkey PRIMARY KEY (alert_id, issue_id);


--
-- Name: alerts alerts_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);


--
-- Name: api_tokens api_tokens_hash_key; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.api_tokens
    ADD CONSTRAINT api_tokens_hash_key UNIQUE (hash);


--
-- Name: api_tokens api_tokens_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.api_tokens
    ADD CONSTRAINT api_tokens_pkey PRIMARY KEY (id);


--
-- Name: attachment_rows attachment_rows_blob_key_key; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.attachment_rows
    ADD CONSTRAINT attachment_rows_blob_key_key UNIQUE (blob_key);


--
-- Name: attachment_rows attachment_rows_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.attachment_rows
    ADD CONSTRAINT attachment_rows_pkey PRIMARY KEY (id);


--
-- Name: attachment_rows attachment_rows_project_id_event_id_name_sha1_key; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.attachment_rows
    ADD CONSTRAINT attachment_rows_project_id_event_id_name_sha1_key UNIQUE (project_id, event_id, name, sha1);


--
-- Name: blob_store_users blob_store_users_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.blob_store_users
    ADD CONSTRAINT blob_store_users_pkey PRIMARY KEY (store_id, is_worker);


--
-- Name: blob_trash blob_trash_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.blob_trash
    ADD CONSTRAINT blob_trash_pkey PRIMARY KEY (key);


--
-- Name: blobs blobs_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.blobs
    ADD CONSTRAINT blobs_pkey PRIMARY KEY (key);


--
-- Name: blobs_to_copy blobs_to_copy_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.blobs_to_copy
    ADD CONSTRAINT blobs_to_copy_pkey PRIMARY KEY (key);


--
-- Name: bundle_chunks bundle_chunks_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.bundle_chunks
    ADD CONSTRAINT bundle_chunks_pkey PRIMARY KEY (sha1);


--
-- Name: bundle_files bundle_files_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.bundle_files
    ADD CONSTRAINT bundle_files_pkey PRIMARY KEY (id);


--
-- Name: bundle_packs bundle_packs_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.bundle_packs
    ADD CONSTRAINT bundle_packs_pkey PRIMARY KEY (blob_key);


--
-- Name: bundles bundles_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.bundles
    ADD CONSTRAINT bundles_pkey PRIMARY KEY (id);


--
-- Name: bundles bundles_project_id_release_dist_checksum_key; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.bundles
    ADD CONSTRAINT bundles_project_id_release_dist_checksum_key UNIQUE (project_id, release, dist, checksum);


--
-- Name: check_ins check_ins_monitor_id_check_in_id_key; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.check_ins
    ADD CONSTRAINT check_ins_monitor_id_check_in_id_key UNIQUE (monitor_id, check_in_id);


--
-- Name: check_ins check_ins_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.check_ins
    ADD CONSTRAINT check_ins_pkey PRIMARY KEY (id);


--
-- Name: chore_lease chore_lease_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.chore_lease
    ADD CONSTRAINT chore_lease_pkey PRIMARY KEY (only_row);


--
-- Name: commit_fixes commit_fixes_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.commit_fixes
    ADD CONSTRAINT commit_fixes_pkey PRIMARY KEY (project_id, commit_id, short_id);


--
-- Name: counted_sessions counted_sessions_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.counted_sessions
    ADD CONSTRAINT counted_sessions_pkey PRIMARY KEY (project_id, hour, first_key);


--
-- Name: crash_free_breaches crash_free_breaches_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.crash_free_breaches
    ADD CONSTRAINT crash_free_breaches_pkey PRIMARY KEY (alert_id, release, environment);


--
-- Name: discarded_issues discarded_issues_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.discarded_issues
    ADD CONSTRAINT discarded_issues_pkey PRIMARY KEY (id);


--
-- Name: disk_refusals disk_refusals_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.disk_refusals
    ADD CONSTRAINT disk_refusals_pkey PRIMARY KEY (project_id);


--
-- Name: erasures erasures_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.erasures
    ADD CONSTRAINT erasures_pkey PRIMARY KEY (project_id, digest);


--
-- Name: event_blocks event_blocks_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.event_blocks
    ADD CONSTRAINT event_blocks_pkey PRIMARY KEY (issue_id, id, day);


--
-- Name: event_blocks_20270104 event_blocks_20270104_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.event_blocks_20270104
    ADD CONSTRAINT event_blocks_20270104_pkey PRIMARY KEY (issue_id, id, day);


--
-- Name: event_rows event_rows_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.event_rows
    ADD CONSTRAINT event_rows_pkey PRIMARY KEY (event_id, project_id);


--
-- Name: event_templates event_templates_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.event_templates
    ADD CONSTRAINT event_templates_pkey PRIMARY KEY (project_id, id, day);


--
-- Name: event_templates_20270104 event_templates_20270104_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.event_templates_20270104
    ADD CONSTRAINT event_templates_20270104_pkey PRIMARY KEY (project_id, id, day);


--
-- Name: failed_events failed_events_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.failed_events
    ADD CONSTRAINT failed_events_pkey PRIMARY KEY (id);


--
-- Name: first_run_links first_run_links_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.first_run_links
    ADD CONSTRAINT first_run_links_pkey PRIMARY KEY (token_hash);


--
-- Name: form_submissions form_submissions_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.form_submissions
    ADD CONSTRAINT form_submissions_pkey PRIMARY KEY (id);


--
-- Name: github_deliveries github_deliveries_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.github_deliveries
    ADD CONSTRAINT github_deliveries_pkey PRIMARY KEY (id);


--
-- Name: github_deliveries github_deliveries_project_id_delivery_id_key; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.github_deliveries
    ADD CONSTRAINT github_deliveries_project_id_delivery_id_key UNIQUE (project_id, delivery_id);


--
-- Name: github_links github_links_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.github_links
    ADD CONSTRAINT github_links_pkey PRIMARY KEY (issue_id, name);


--
-- Name: github_repositories github_repositories_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.github_repositories
    ADD CONSTRAINT github_repositories_pkey PRIMARY KEY (project_id, name);


--
-- Name: imported_issues imported_issues_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.imported_issues
    ADD CONSTRAINT imported_issues_pkey PRIMARY KEY (project_id, sentry_id);


--
-- Name: imported_items imported_items_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.imported_items
    ADD CONSTRAINT imported_items_pkey PRIMARY KEY (item);


--
-- Name: installation installation_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.installation
    ADD CONSTRAINT installation_pkey PRIMARY KEY (only_row);


--
-- Name: issue_redirects issue_redirects_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.issue_redirects
    ADD CONSTRAINT issue_redirects_pkey PRIMARY KEY (old_id);


--
-- Name: issue_redirects issue_redirects_short_id_key; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.issue_redirects
    ADD CONSTRAINT issue_redirects_short_id_key UNIQUE (short_id);


--
-- Name: issue_users issue_users_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.issue_users
    ADD CONSTRAINT issue_users_pkey PRIMARY KEY (issue_id, user_hash);


--
-- Name: issues_to_rehash issues_to_rehash_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.issues_to_rehash
    ADD CONSTRAINT issues_to_rehash_pkey PRIMARY KEY (project_id, issue_id);


--
-- Name: log_fields log_fields_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.log_fields
    ADD CONSTRAINT log_fields_pkey PRIMARY KEY (project_id, name);


--
-- Name: login_attempts login_attempts_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.login_attempts
    ADD CONSTRAINT login_attempts_pkey PRIMARY KEY (bucket_hash);


--
-- Name: login_links login_links_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.login_links
    ADD CONSTRAINT login_links_pkey PRIMARY KEY (token_hash);


--
-- Name: monitor_configs monitor_configs_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.monitor_configs
    ADD CONSTRAINT monitor_configs_pkey PRIMARY KEY (project_id, slug);


--
-- Name: monitors monitors_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.monitors
    ADD CONSTRAINT monitors_pkey PRIMARY KEY (id);


--
-- Name: monitors monitors_project_id_slug_environment_key; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.monitors
    ADD CONSTRAINT monitors_project_id_slug_environment_key UNIQUE (project_id, slug, environment);


--
-- Name: notification_settings notification_settings_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.notification_settings
    ADD CONSTRAINT notification_settings_pkey PRIMARY KEY (user_id);


--
-- Name: origin origin_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.origin
    ADD CONSTRAINT origin_pkey PRIMARY KEY (only_row);


--
-- Name: outbox outbox_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);


--
-- Name: packing packing_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.packing
    ADD CONSTRAINT packing_pkey PRIMARY KEY (only_row);


--
-- Name: pending_notifications pending_notifications_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.pending_notifications
    ADD CONSTRAINT pending_notifications_pkey PRIMARY KEY (id);


--
-- Name: project_keys project_keys_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.project_keys
    ADD CONSTRAINT project_keys_pkey PRIMARY KEY (key);


--
-- Name: project_state project_state_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.project_state
    ADD CONSTRAINT project_state_pkey PRIMARY KEY (project_id);


--
-- Name: reports reports_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.reports
    ADD CONSTRAINT reports_pkey PRIMARY KEY (id);


--
-- Name: reports reports_project_id_report_id_key; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.reports
    ADD CONSTRAINT reports_project_id_report_id_key UNIQUE (project_id, report_id);


--
-- Name: saved_batches saved_batches_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.saved_batches
    ADD CONSTRAINT saved_batches_pkey PRIMARY KEY (id);


--
-- Name: saved_searches saved_searches_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.saved_searches
    ADD CONSTRAINT saved_searches_pkey PRIMARY KEY (id);


--
-- Name: saved_searches saved_searches_user_id_list_name_key; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.saved_searches
    ADD CONSTRAINT saved_searches_user_id_list_name_key UNIQUE (user_id, list, name);


--
-- Name: session_counts session_counts_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.session_counts
    ADD CONSTRAINT session_counts_pkey PRIMARY KEY (id);


--
-- Name: session_counts session_counts_project_id_hour_release_environment_key; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.session_counts
    ADD CONSTRAINT session_counts_project_id_hour_release_environment_key UNIQUE (project_id, hour, release, environment);


--
-- Name: sessions sessions_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (token_hash);


--
-- Name: tag_counts tag_counts_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.tag_counts
    ADD CONSTRAINT tag_counts_pkey PRIMARY KEY (issue_id, key, value);


--
-- Name: tag_keys tag_keys_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.tag_keys
    ADD CONSTRAINT tag_keys_pkey PRIMARY KEY (project_id, key);


--
-- Name: team_members team_members_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.team_members
    ADD CONSTRAINT team_members_pkey PRIMARY KEY (team_id, user_id);


--
-- Name: thinned_issues thinned_issues_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.thinned_issues
    ADD CONSTRAINT thinned_issues_pkey PRIMARY KEY (issue_id);


--
-- Name: token_projects token_projects_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.token_projects
    ADD CONSTRAINT token_projects_pkey PRIMARY KEY (token_id, project_id);


--
-- Name: uptime uptime_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.uptime
    ADD CONSTRAINT uptime_pkey PRIMARY KEY (id);


--
-- Name: users users_email_key; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.users
    ADD CONSTRAINT users_email_key UNIQUE (email);


--
-- Name: users users_oidc_issuer_oidc_subject_key; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.users
    ADD CONSTRAINT users_oidc_issuer_oidc_subject_key UNIQUE (oidc_issuer, oidc_subject);


--
-- Name: users users_pkey; Type: CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);


--
-- Name: audit_log audit_log_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.audit_log
    ADD CONSTRAINT audit_log_pkey PRIMARY KEY (id);


--
-- Name: deploys deploys_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deploys
    ADD CONSTRAINT deploys_pkey PRIMARY KEY (release_id, id);


--
-- Name: environments environments_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.environments
    ADD CONSTRAINT environments_pkey PRIMARY KEY (id);


--
-- Name: environments environments_project_id_name_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.environments
    ADD CONSTRAINT environments_project_id_name_key UNIQUE (project_id, name);


--
-- Name: hourly_counts hourly_counts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.hourly_counts
    ADD CONSTRAINT hourly_counts_pkey PRIMARY KEY (issue_id, hour, release, environment);


--
-- Name: issue_activity issue_activity_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.issue_activity
    ADD CONSTRAINT issue_activity_pkey PRIMARY KEY (id);


--
-- Name: issue_hashes issue_hashes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.issue_hashes
    ADD CONSTRAINT issue_hashes_pkey PRIMARY KEY (project_id, hash);


--
-- Name: issue_releases issue_releases_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.issue_releases
    ADD CONSTRAINT issue_releases_pkey PRIMARY KEY (issue_id, release, environment);


--
-- Name: issues issues_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.issues
    ADD CONSTRAINT issues_pkey PRIMARY KEY (id);


--
-- Name: issues issues_short_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.issues
    ADD CONSTRAINT issues_short_id_key UNIQUE (short_id);


--
-- Name: knex_migrations_lock knex_migrations_lock_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.knex_migrations_lock
    ADD CONSTRAINT knex_migrations_lock_pkey PRIMARY KEY (index);


--
-- Name: knex_migrations knex_migrations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.knex_migrations
    ADD CONSTRAINT knex_migrations_pkey PRIMARY KEY (id);


--
-- Name: outcomes outcomes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.outcomes
    ADD CONSTRAINT outcomes_pkey PRIMARY KEY (project_id, hour, outcome, reason, category);


--
-- Name: projects projects_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.projects
    ADD CONSTRAINT projects_pkey PRIMARY KEY (id);


--
-- Name: projects projects_slug_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.projects
    ADD CONSTRAINT projects_slug_key UNIQUE (slug);


--
-- Name: release_commits release_commits_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.release_commits
    ADD CONSTRAINT release_commits_pkey PRIMARY KEY (release_id, "position");


--
-- Name: releases releases_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.releases
    ADD CONSTRAINT releases_pkey PRIMARY KEY (id);


--
-- Name: releases releases_project_id_version_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.releases
    ADD CONSTRAINT releases_project_id_version_key UNIQUE (project_id, version);


--
-- Name: team_projects team_projects_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.team_projects
    ADD CONSTRAINT team_projects_pkey PRIMARY KEY (team_id, project_id);


--
-- Name: teams teams_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.teams
    ADD CONSTRAINT teams_pkey PRIMARY KEY (id);


--
-- Name: teams teams_slug_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.teams
    ADD CONSTRAINT teams_slug_key UNIQUE (slug);


--
-- Name: alert_deliveries_alert_id_id_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX alert_deliveries_alert_id_id_idx ON internal.alert_deliveries USING btree (alert_id, id);


--
-- Name: alert_deliveries_alert_id_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX alert_deliveries_alert_id_idx ON internal.alert_deliveries USING btree (alert_id) WHERE (state = 'pending'::text);


--
-- Name: alerts_project_id_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX alerts_project_id_idx ON internal.alerts USING btree (project_id);


--
-- Name: api_tokens_user_id_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX api_tokens_user_id_idx ON internal.api_tokens USING btree (user_id);


--
-- Name: blobs_to_copy_due_at_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX blobs_to_copy_due_at_idx ON internal.blobs_to_copy USING btree (due_at);


--
-- Name: bundle_files_bundle_id_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX bundle_files_bundle_id_idx ON internal.bundle_files USING btree (bundle_id);


--
-- Name: bundle_files_debug_id_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX bundle_files_debug_id_idx ON internal.bundle_files USING btree (debug_id) WHERE (debug_id IS NOT NULL);


--
-- Name: bundle_files_release_url_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX bundle_files_release_url_idx ON internal.bundle_files USING btree (release, url);


--
-- Name: bundle_packs_bundle_id_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX bundle_packs_bundle_id_idx ON internal.bundle_packs USING btree (bundle_id);


--
-- Name: bundles_project_id_uploaded_at_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX bundles_project_id_uploaded_at_idx ON internal.bundles USING btree (project_id, uploaded_at);


--
-- Name: check_ins_monitor_id_evaluated_concluded_at_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX check_ins_monitor_id_evaluated_concluded_at_idx ON internal.check_ins USING btree (monitor_id, evaluated, concluded_at);


--
-- Name: check_ins_monitor_id_started_at_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX check_ins_monitor_id_started_at_idx ON internal.check_ins USING btree (monitor_id, started_at);


--
-- Name: check_ins_project_id_concluded_at_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX check_ins_project_id_concluded_at_idx ON internal.check_ins USING btree (project_id, concluded_at);


--
-- Name: check_ins_started; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX check_ins_started ON internal.check_ins USING btree (monitor_id, started_at) WHERE (status <> 'missed'::text);


--
-- Name: discarded_issues_project_id_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX discarded_issues_project_id_idx ON internal.discarded_issues USING btree (project_id) WHERE (title_hash IS NOT NULL);


--
-- Name: erasures_project_id_erased_at_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX erasures_project_id_erased_at_idx ON internal.erasures USING btree (project_id, erased_at);


--
-- Name: event_blocks_unpacked; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX event_blocks_unpacked ON ONLY internal.event_blocks USING btree (id) WHERE ((NOT counted) OR ((size < 32768) AND (cardinality(event_ids) < 64)));


--
-- Name: event_blocks_20270104_id_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX event_blocks_20270104_id_idx ON internal.event_blocks_20270104 USING btree (id) WHERE ((NOT counted) OR ((size < 32768) AND (cardinality(event_ids) < 64)));


--
-- Name: event_blocks_issue_id_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX event_blocks_issue_id_idx ON ONLY internal.event_blocks USING btree (issue_id) WHERE (NOT counted);


--
-- Name: event_blocks_20270104_issue_id_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX event_blocks_20270104_issue_id_idx ON internal.event_blocks_20270104 USING btree (issue_id) WHERE (NOT counted);


--
-- Name: event_blocks_uncounted_tags_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX event_blocks_uncounted_tags_idx ON ONLY internal.event_blocks USING gin (uncounted_tags jsonb_path_ops) WITH (gin_pending_list_limit='1024') WHERE counted;


--
-- Name: event_blocks_20270104_uncounted_tags_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX event_blocks_20270104_uncounted_tags_idx ON internal.event_blocks_20270104 USING gin (uncounted_tags jsonb_path_ops) WITH (gin_pending_list_limit='1024') WHERE counted;


--
-- Name: event_blocks_uncounted_tags_idx1; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX event_blocks_uncounted_tags_idx1 ON ONLY internal.event_blocks USING gin (uncounted_tags jsonb_path_ops) WITH (gin_pending_list_limit='1024') WHERE (NOT counted);


--
-- Name: event_blocks_20270104_uncounted_tags_idx1; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX event_blocks_20270104_uncounted_tags_idx1 ON internal.event_blocks_20270104 USING gin (uncounted_tags jsonb_path_ops) WITH (gin_pending_list_limit='1024') WHERE (NOT counted);


--
-- Name: event_rows_by_id; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX event_rows_by_id ON internal.event_rows USING brin (id) WITH (autosummarize='on');


--
-- Name: event_rows_by_issue; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX event_rows_by_issue ON internal.event_rows USING btree (issue_id, kept, "timestamp");


--
-- Name: event_rows_by_receipt; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX event_rows_by_receipt ON internal.event_rows USING btree (received_at);


--
-- Name: form_submissions_expires_at_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX form_submissions_expires_at_idx ON internal.form_submissions USING btree (expires_at);


--
-- Name: github_links_name_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX github_links_name_idx ON internal.github_links USING btree (name);


--
-- Name: imported_issues_issue_id_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX imported_issues_issue_id_idx ON internal.imported_issues USING btree (issue_id);


--
-- Name: issue_redirects_issue_id_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX issue_redirects_issue_id_idx ON internal.issue_redirects USING btree (issue_id);


--
-- Name: login_attempts_expires_at_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX login_attempts_expires_at_idx ON internal.login_attempts USING btree (expires_at);


--
-- Name: login_links_user_id_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX login_links_user_id_idx ON internal.login_links USING btree (user_id);


--
-- Name: monitors_evaluate_at_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX monitors_evaluate_at_idx ON internal.monitors USING btree (evaluate_at);


--
-- Name: outbox_busy_until_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX outbox_busy_until_idx ON internal.outbox USING btree (busy_until) WHERE (busy_until IS NOT NULL);


--
-- Name: outbox_topic_queue_id_id_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX outbox_topic_queue_id_id_idx ON internal.outbox USING btree (topic, queue_id, id);


--
-- Name: pending_notifications_user_id_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX pending_notifications_user_id_idx ON internal.pending_notifications USING btree (user_id);


--
-- Name: reports_project_id_event_id_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX reports_project_id_event_id_idx ON internal.reports USING btree (project_id, event_id);


--
-- Name: reports_project_id_id_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX reports_project_id_id_idx ON internal.reports USING btree (project_id, id);


--
-- Name: sessions_user_id_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX sessions_user_id_idx ON internal.sessions USING btree (user_id);


--
-- Name: tag_counts_key_value_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX tag_counts_key_value_idx ON internal.tag_counts USING btree (key, value);


--
-- Name: team_members_user_id_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX team_members_user_id_idx ON internal.team_members USING btree (user_id);


--
-- Name: token_projects_project_id_idx; Type: INDEX; Schema: internal; Owner: -
--

CREATE INDEX token_projects_project_id_idx ON internal.token_projects USING btree (project_id);


--
-- Name: issue_activity_issue_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX issue_activity_issue_id_idx ON public.issue_activity USING btree (issue_id);


--
-- Name: issue_hashes_by_throw_site; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX issue_hashes_by_throw_site ON public.issue_hashes USING btree (project_id, internal.throw_site((parts)::text)) WHERE (source = 'app'::text);


--
-- Name: issue_hashes_issue_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX issue_hashes_issue_id_idx ON public.issue_hashes USING btree (issue_id);


--
-- Name: issues_by_assignee; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX issues_by_assignee ON public.issues USING btree (project_id, assignee_user_id, assignee_team_id) WHERE ((assignee_user_id IS NOT NULL) OR (assignee_team_id IS NOT NULL));


--
-- Name: issues_ignored_until_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX issues_ignored_until_idx ON public.issues USING btree (ignored_until) WHERE (ignored_until IS NOT NULL);


--
-- Name: issues_project_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX issues_project_id_idx ON public.issues USING btree (project_id);


--
-- Name: team_projects_project_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX team_projects_project_id_idx ON public.team_projects USING btree (project_id);


--
-- Name: event_blocks_20270104_id_idx; Type: INDEX ATTACH; Schema: internal; Owner: -
--

ALTER INDEX internal.event_blocks_unpacked ATTACH PARTITION internal.event_blocks_20270104_id_idx;


--
-- Name: event_blocks_20270104_issue_id_idx; Type: INDEX ATTACH; Schema: internal; Owner: -
--

ALTER INDEX internal.event_blocks_issue_id_idx ATTACH PARTITION internal.event_blocks_20270104_issue_id_idx;


--
-- Name: event_blocks_20270104_pkey; Type: INDEX ATTACH; Schema: internal; Owner: -
--

ALTER INDEX internal.event_blocks_pkey ATTACH PARTITION internal.event_blocks_20270104_pkey;


--
-- Name: event_blocks_20270104_uncounted_tags_idx; Type: INDEX ATTACH; Schema: internal; Owner: -
--

ALTER INDEX internal.event_blocks_uncounted_tags_idx ATTACH PARTITION internal.event_blocks_20270104_uncounted_tags_idx;


--
-- Name: event_blocks_20270104_uncounted_tags_idx1; Type: INDEX ATTACH; Schema: internal; Owner: -
--

ALTER INDEX internal.event_blocks_uncounted_tags_idx1 ATTACH PARTITION internal.event_blocks_20270104_uncounted_tags_idx1;


--
-- Name: event_templates_20270104_pkey; Type: INDEX ATTACH; Schema: internal; Owner: -
--

ALTER INDEX internal.event_templates_pkey ATTACH PARTITION internal.event_templates_20270104_pkey;


--
-- Name: github_deliveries add_github_task; Type: TRIGGER; Schema: internal; Owner: -
--

CREATE TRIGGER add_github_task AFTER INSERT OR UPDATE OF state ON internal.github_deliveries FOR EACH ROW WHEN ((new.state = 'queued'::text)) EXECUTE FUNCTION internal.add_github_task();


--
-- Name: reports delete_report_attachments; Type: TRIGGER; Schema: internal; Owner: -
--

CREATE TRIGGER delete_report_attachments AFTER DELETE ON internal.reports REFERENCING OLD TABLE AS deleted FOR EACH STATEMENT EXECUTE FUNCTION internal.delete_report_attachments();


--
-- Name: issue_redirects move_github_links; Type: TRIGGER; Schema: internal; Owner: -
--

CREATE TRIGGER move_github_links AFTER INSERT ON internal.issue_redirects FOR EACH ROW EXECUTE FUNCTION internal.move_github_links();


--
-- Name: attachment_rows note_blob_to_copy; Type: TRIGGER; Schema: internal; Owner: -
--

CREATE TRIGGER note_blob_to_copy AFTER INSERT ON internal.attachment_rows FOR EACH ROW WHEN ((new.blob_key !~~ 'db/%'::text)) EXECUTE FUNCTION internal.note_blob_to_copy();


--
-- Name: attachment_rows trash_blob; Type: TRIGGER; Schema: internal; Owner: -
--

CREATE TRIGGER trash_blob AFTER DELETE ON internal.attachment_rows FOR EACH ROW WHEN ((old.blob_key IS NOT NULL)) EXECUTE FUNCTION internal.trash_blob();


--
-- Name: bundle_chunks trash_blob; Type: TRIGGER; Schema: internal; Owner: -
--

CREATE TRIGGER trash_blob AFTER DELETE ON internal.bundle_chunks FOR EACH ROW EXECUTE FUNCTION internal.trash_blob();


--
-- Name: bundle_packs trash_blob; Type: TRIGGER; Schema: internal; Owner: -
--

CREATE TRIGGER trash_blob AFTER DELETE ON internal.bundle_packs FOR EACH ROW EXECUTE FUNCTION internal.trash_blob();


--
-- Name: failed_events trash_blob; Type: TRIGGER; Schema: internal; Owner: -
--

CREATE TRIGGER trash_blob AFTER DELETE ON internal.failed_events FOR EACH ROW WHEN ((old.blob_key IS NOT NULL)) EXECUTE FUNCTION internal.trash_blob();


--
-- Name: projects delete_project_tasks; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER delete_project_tasks AFTER DELETE ON public.projects FOR EACH ROW EXECUTE FUNCTION internal.delete_project_tasks();


--
-- Name: alert_deliveries alert_deliveries_alert_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.alert_deliveries
    ADD CONSTRAINT alert_deliveries_alert_id_fkey FOREIGN KEY (alert_id) REFERENCES internal.alerts(id) ON DELETE CASCADE;


--
-- Name: alert_watches alert_watches_alert_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.alert_watches
    ADD CONSTRAINT alert_watches_alert_id_fkey FOREIGN KEY (alert_id) REFERENCES internal.alerts(id) ON DELETE CASCADE;


--
-- Name: alerts alerts_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.alerts
    ADD CONSTRAINT alerts_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: api_tokens api_tokens_user_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.api_tokens
    ADD CONSTRAINT api_tokens_user_id_fkey FOREIGN KEY (user_id) REFERENCES internal.users(id) ON DELETE CASCADE;


--
-- Name: attachment_rows attachment_rows_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.attachment_rows
    ADD CONSTRAINT attachment_rows_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: bundle_files bundle_files_bundle_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.bundle_files
    ADD CONSTRAINT bundle_files_bundle_id_fkey FOREIGN KEY (bundle_id) REFERENCES internal.bundles(id) ON DELETE CASCADE;


--
-- Name: bundle_packs bundle_packs_bundle_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.bundle_packs
    ADD CONSTRAINT bundle_packs_bundle_id_fkey FOREIGN KEY (bundle_id) REFERENCES internal.bundles(id) ON DELETE CASCADE;


--
-- Name: bundles bundles_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.bundles
    ADD CONSTRAINT bundles_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: check_ins check_ins_monitor_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.check_ins
    ADD CONSTRAINT check_ins_monitor_id_fkey FOREIGN KEY (monitor_id) REFERENCES internal.monitors(id) ON DELETE CASCADE;


--
-- Name: check_ins check_ins_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.check_ins
    ADD CONSTRAINT check_ins_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: commit_fixes commit_fixes_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.commit_fixes
    ADD CONSTRAINT commit_fixes_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: counted_sessions counted_sessions_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.counted_sessions
    ADD CONSTRAINT counted_sessions_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: crash_free_breaches crash_free_breaches_alert_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.crash_free_breaches
    ADD CONSTRAINT crash_free_breaches_alert_id_fkey FOREIGN KEY (alert_id) REFERENCES internal.alerts(id) ON DELETE CASCADE;


--
-- Name: discarded_issues discarded_issues_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.discarded_issues
    ADD CONSTRAINT discarded_issues_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: disk_refusals disk_refusals_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.disk_refusals
    ADD CONSTRAINT disk_refusals_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: erasures erasures_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.erasures
    ADD CONSTRAINT erasures_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: failed_events failed_events_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.failed_events
    ADD CONSTRAINT failed_events_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: github_deliveries github_deliveries_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.github_deliveries
    ADD CONSTRAINT github_deliveries_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: github_links github_links_issue_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.github_links
    ADD CONSTRAINT github_links_issue_id_fkey FOREIGN KEY (issue_id) REFERENCES public.issues(id) ON DELETE CASCADE;


--
-- Name: github_repositories github_repositories_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.github_repositories
    ADD CONSTRAINT github_repositories_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: imported_issues imported_issues_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.imported_issues
    ADD CONSTRAINT imported_issues_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: imported_items imported_items_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.imported_items
    ADD CONSTRAINT imported_items_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: issue_redirects issue_redirects_issue_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.issue_redirects
    ADD CONSTRAINT issue_redirects_issue_id_fkey FOREIGN KEY (issue_id) REFERENCES public.issues(id) ON DELETE CASCADE;


--
-- Name: issues_to_rehash issues_to_rehash_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.issues_to_rehash
    ADD CONSTRAINT issues_to_rehash_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: log_fields log_fields_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.log_fields
    ADD CONSTRAINT log_fields_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: login_links login_links_user_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.login_links
    ADD CONSTRAINT login_links_user_id_fkey FOREIGN KEY (user_id) REFERENCES internal.users(id) ON DELETE CASCADE;


--
-- Name: monitor_configs monitor_configs_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.monitor_configs
    ADD CONSTRAINT monitor_configs_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: monitors monitors_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.monitors
    ADD CONSTRAINT monitors_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: monitors monitors_project_id_slug_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.monitors
    ADD CONSTRAINT monitors_project_id_slug_fkey FOREIGN KEY (project_id, slug) REFERENCES internal.monitor_configs(project_id, slug) ON DELETE CASCADE;


--
-- Name: notification_settings notification_settings_user_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.notification_settings
    ADD CONSTRAINT notification_settings_user_id_fkey FOREIGN KEY (user_id) REFERENCES internal.users(id) ON DELETE CASCADE;


--
-- Name: pending_notifications pending_notifications_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.pending_notifications
    ADD CONSTRAINT pending_notifications_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: pending_notifications pending_notifications_user_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.pending_notifications
    ADD CONSTRAINT pending_notifications_user_id_fkey FOREIGN KEY (user_id) REFERENCES internal.users(id) ON DELETE CASCADE;


--
-- Name: project_keys project_keys_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.project_keys
    ADD CONSTRAINT project_keys_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: project_state project_state_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.project_state
    ADD CONSTRAINT project_state_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: reports reports_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.reports
    ADD CONSTRAINT reports_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: saved_searches saved_searches_user_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.saved_searches
    ADD CONSTRAINT saved_searches_user_id_fkey FOREIGN KEY (user_id) REFERENCES internal.users(id) ON DELETE CASCADE;


--
-- Name: session_counts session_counts_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.session_counts
    ADD CONSTRAINT session_counts_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: sessions sessions_user_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.sessions
    ADD CONSTRAINT sessions_user_id_fkey FOREIGN KEY (user_id) REFERENCES internal.users(id) ON DELETE CASCADE;


--
-- Name: tag_keys tag_keys_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.tag_keys
    ADD CONSTRAINT tag_keys_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: team_members team_members_team_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.team_members
    ADD CONSTRAINT team_members_team_id_fkey FOREIGN KEY (team_id) REFERENCES public.teams(id) ON DELETE CASCADE;


--
-- Name: team_members team_members_user_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.team_members
    ADD CONSTRAINT team_members_user_id_fkey FOREIGN KEY (user_id) REFERENCES internal.users(id) ON DELETE CASCADE;


--
-- Name: thinned_issues thinned_issues_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.thinned_issues
    ADD CONSTRAINT thinned_issues_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: token_projects token_projects_project_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.token_projects
    ADD CONSTRAINT token_projects_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: token_projects token_projects_token_id_fkey; Type: FK CONSTRAINT; Schema: internal; Owner: -
--

ALTER TABLE ONLY internal.token_projects
    ADD CONSTRAINT token_projects_token_id_fkey FOREIGN KEY (token_id) REFERENCES internal.api_tokens(id) ON DELETE CASCADE;


--
-- Name: deploys deploys_release_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deploys
    ADD CONSTRAINT deploys_release_id_fkey FOREIGN KEY (release_id) REFERENCES public.releases(id) ON DELETE CASCADE;


--
-- Name: environments environments_project_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.environments
    ADD CONSTRAINT environments_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: issue_activity issue_activity_issue_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.issue_activity
    ADD CONSTRAINT issue_activity_issue_id_fkey FOREIGN KEY (issue_id) REFERENCES public.issues(id) ON DELETE CASCADE;


--
-- Name: issue_activity issue_activity_user_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.issue_activity
    ADD CONSTRAINT issue_activity_user_id_fkey FOREIGN KEY (user_id) REFERENCES internal.users(id) ON DELETE SET NULL;


--
-- Name: issues issues_assignee_team_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.issues
    ADD CONSTRAINT issues_assignee_team_id_fkey FOREIGN KEY (assignee_team_id) REFERENCES public.teams(id) ON DELETE SET NULL;


--
-- Name: issues issues_assignee_user_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.issues
    ADD CONSTRAINT issues_assignee_user_id_fkey FOREIGN KEY (assignee_user_id) REFERENCES internal.users(id) ON DELETE SET NULL;


--
-- Name: release_commits release_commits_release_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.release_commits
    ADD CONSTRAINT release_commits_release_id_fkey FOREIGN KEY (release_id) REFERENCES public.releases(id) ON DELETE CASCADE;


--
-- Name: releases releases_project_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.releases
    ADD CONSTRAINT releases_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: team_projects team_projects_project_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.team_projects
    ADD CONSTRAINT team_projects_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;


--
-- Name: team_projects team_projects_team_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.team_projects
    ADD CONSTRAINT team_projects_team_id_fkey FOREIGN KEY (team_id) REFERENCES public.teams(id) ON DELETE CASCADE;


--
-- PostgreSQL database dump complete
--


