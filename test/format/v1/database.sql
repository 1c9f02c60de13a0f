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

CREATE SCHEMA internal;

CREATE FUNCTION internal.ensure_day(day date) RETURNS void
    LANGUAGE plpgsql
    AS $_$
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
END $_$;

CREATE FUNCTION internal.move_github_links() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO internal.github_links
  SELECT NEW.issue_id, name, changed_at FROM internal.github_links WHERE issue_id = NEW.old_id
  ON CONFLICT DO NOTHING;
  RETURN NULL;
END $$;

CREATE FUNCTION internal.trash_blob() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO internal.blob_trash VALUES (OLD.blob_key) ON CONFLICT DO NOTHING;
  RETURN NULL;
END $$;

SET default_tablespace = '';

SET default_table_access_method = heap;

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
    busy_until timestamp with time zone,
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
    last_used_at timestamp with time zone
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
    used_at timestamp with time zone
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

CREATE TABLE internal.commit_fixes (
    project_id bigint NOT NULL,
    commit_id text NOT NULL,
    short_id text NOT NULL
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
    discarded_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE internal.event_rows (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    issue_id bigint NOT NULL,
    "timestamp" timestamp with time zone NOT NULL,
    received_at timestamp with time zone NOT NULL,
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
)
PARTITION BY RANGE (received_at);
ALTER TABLE ONLY internal.event_rows ALTER COLUMN counted_tags SET STORAGE MAIN;
ALTER TABLE ONLY internal.event_rows ALTER COLUMN counted_tags SET COMPRESSION lz4;
ALTER TABLE ONLY internal.event_rows ALTER COLUMN loose_tags SET STORAGE MAIN;
ALTER TABLE ONLY internal.event_rows ALTER COLUMN loose_tags SET COMPRESSION lz4;
ALTER TABLE ONLY internal.event_rows ALTER COLUMN fills SET STORAGE MAIN;
ALTER TABLE ONLY internal.event_rows ALTER COLUMN fills SET COMPRESSION lz4;

CREATE TABLE internal.event_rows_20270101 (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    issue_id bigint NOT NULL,
    "timestamp" timestamp with time zone NOT NULL,
    received_at timestamp with time zone NOT NULL,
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
);
ALTER TABLE ONLY internal.event_rows_20270101 ALTER COLUMN counted_tags SET STORAGE MAIN;
ALTER TABLE ONLY internal.event_rows_20270101 ALTER COLUMN counted_tags SET COMPRESSION lz4;
ALTER TABLE ONLY internal.event_rows_20270101 ALTER COLUMN loose_tags SET STORAGE MAIN;
ALTER TABLE ONLY internal.event_rows_20270101 ALTER COLUMN loose_tags SET COMPRESSION lz4;
ALTER TABLE ONLY internal.event_rows_20270101 ALTER COLUMN fills SET STORAGE MAIN;
ALTER TABLE ONLY internal.event_rows_20270101 ALTER COLUMN fills SET COMPRESSION lz4;

ALTER TABLE internal.event_rows ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.event_rows_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE internal.event_templates (
    project_id bigint NOT NULL,
    id uuid NOT NULL,
    day date NOT NULL,
    template text NOT NULL
)
PARTITION BY RANGE (day);
ALTER TABLE ONLY internal.event_templates ALTER COLUMN template SET STORAGE MAIN;
ALTER TABLE ONLY internal.event_templates ALTER COLUMN template SET COMPRESSION lz4;

CREATE TABLE internal.event_templates_20270101 (
    project_id bigint NOT NULL,
    id uuid NOT NULL,
    day date NOT NULL,
    template text NOT NULL
);
ALTER TABLE ONLY internal.event_templates_20270101 ALTER COLUMN template SET STORAGE MAIN;
ALTER TABLE ONLY internal.event_templates_20270101 ALTER COLUMN template SET COMPRESSION lz4;

CREATE TABLE internal.failed_events (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    event_id uuid NOT NULL,
    failed_at timestamp with time zone DEFAULT now() NOT NULL,
    reason text NOT NULL,
    batch text NOT NULL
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

CREATE TABLE internal.installation (
    only_row boolean DEFAULT true NOT NULL,
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    url text DEFAULT 'http://127.0.0.1:9000'::text NOT NULL,
    CONSTRAINT installation_only_row_check CHECK (only_row)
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
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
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
    comments text NOT NULL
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

CREATE TABLE internal.sessions (
    token_hash bytea NOT NULL,
    user_id bigint NOT NULL,
    expires_at timestamp with time zone NOT NULL
);

CREATE TABLE internal.signals (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    events json NOT NULL
);

ALTER TABLE internal.signals ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME internal.signals_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE internal.tag_counts (
    issue_id bigint NOT NULL,
    times_seen bigint NOT NULL,
    first_seen timestamp with time zone NOT NULL,
    last_seen timestamp with time zone NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='70');

CREATE TABLE internal.tag_keys (
    project_id bigint NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE internal.thinned_issues (
    issue_id bigint NOT NULL,
    project_id bigint NOT NULL,
    cutoff timestamp with time zone NOT NULL
);

CREATE TABLE internal.users (
    id bigint NOT NULL,
    email text NOT NULL,
    role text NOT NULL,
    password_hash text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    last_login_at timestamp with time zone,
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

CREATE TABLE public.event_mappings (
    project_id bigint NOT NULL,
    event_id uuid NOT NULL,
    issue_id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL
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
     LEFT JOIN public.event_mappings m USING (project_id, event_id));

CREATE TABLE public.deploys (
    id bigint NOT NULL,
    release_id bigint NOT NULL,
    environment text NOT NULL,
    name text,
    url text,
    started_at timestamp with time zone,
    finished_at timestamp with time zone NOT NULL
);

CREATE TABLE public.hourly_counts (
    project_id bigint NOT NULL,
    issue_id bigint NOT NULL,
    hour timestamp with time zone NOT NULL,
    count bigint NOT NULL,
    release text NOT NULL COLLATE pg_catalog."C",
    environment text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='70');

CREATE VIEW public.environment_hourly_counts AS
 SELECT hourly_counts.project_id,
    hourly_counts.environment,
    hourly_counts.hour,
    (sum(hourly_counts.count))::bigint AS count
   FROM public.hourly_counts
  WHERE (hourly_counts.environment <> ''::text)
  GROUP BY hourly_counts.project_id, hourly_counts.environment, hourly_counts.hour;

CREATE TABLE public.environments (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    first_seen timestamp with time zone NOT NULL,
    last_seen timestamp with time zone NOT NULL
)
WITH (fillfactor='70');

ALTER TABLE public.environments ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.environments_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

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
    ( SELECT (format(t.template, VARIADIC string_to_array(substr(e.fills, 2), chr(31))))::jsonb AS format
           FROM internal.event_templates t
          WHERE (((t.project_id = e.project_id) AND (t.id = e.template_id)) AND (t.day = ((e.received_at AT TIME ZONE 'UTC'::text))::date))) AS data,
    (COALESCE(e.counted_tags, '{}'::jsonb) || e.loose_tags) AS tags,
    e.id
   FROM internal.event_rows e
  WHERE e.kept;

CREATE VIEW public.event_tags AS
 SELECT e.project_id,
    e.event_id,
    e.issue_id,
    t.key,
    t.value
   FROM public.events e,
    LATERAL jsonb_each_text(e.tags) t(key, value);

CREATE TABLE public.issue_activity (
    id bigint NOT NULL,
    issue_id bigint NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    type text NOT NULL,
    actor text,
    data jsonb DEFAULT '{}'::jsonb NOT NULL
);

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

CREATE VIEW public.issue_hourly_counts AS
 SELECT hourly_counts.project_id,
    hourly_counts.issue_id,
    hourly_counts.hour,
    (sum(hourly_counts.count))::bigint AS count
   FROM public.hourly_counts
  GROUP BY hourly_counts.project_id, hourly_counts.issue_id, hourly_counts.hour;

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

CREATE VIEW public.issue_tags AS
 SELECT parts.issue_id,
    (parts.key COLLATE "default") AS key,
    (parts.value COLLATE "default") AS value,
    (sum(parts.times_seen))::bigint AS times_seen,
    min(parts.first_seen) AS first_seen,
    max(parts.last_seen) AS last_seen
   FROM ( SELECT tag_counts.issue_id,
            tag_counts.key,
            tag_counts.value,
            tag_counts.times_seen,
            tag_counts.first_seen,
            tag_counts.last_seen
           FROM internal.tag_counts
        UNION ALL
         SELECT e.issue_id,
            (t.key COLLATE "C") AS key,
            (t.value COLLATE "C") AS value,
            (1)::bigint AS int8,
            e."timestamp",
            e."timestamp"
           FROM internal.event_rows e,
            LATERAL jsonb_each_text(e.loose_tags) t(key, value)) parts
  GROUP BY parts.issue_id, (parts.key COLLATE "default"), (parts.value COLLATE "default");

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
    CONSTRAINT issues_resolution_check CHECK ((resolution = ANY (ARRAY['now'::text, 'release'::text, 'next_release'::text]))),
    CONSTRAINT issues_status_check CHECK ((status = ANY (ARRAY['unresolved'::text, 'resolved'::text, 'ignored'::text])))
)
WITH (fillfactor='80');

ALTER TABLE public.issues ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.issues_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.knex_migrations (
    id integer NOT NULL,
    name character varying(255),
    batch integer,
    migration_time timestamp with time zone
);

CREATE SEQUENCE public.knex_migrations_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.knex_migrations_id_seq OWNED BY public.knex_migrations.id;

CREATE TABLE public.knex_migrations_lock (
    index integer NOT NULL,
    is_locked integer
);

CREATE SEQUENCE public.knex_migrations_lock_index_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.knex_migrations_lock_index_seq OWNED BY public.knex_migrations_lock.index;

CREATE TABLE public.outcomes (
    project_id bigint NOT NULL,
    hour timestamp with time zone NOT NULL,
    outcome text NOT NULL,
    reason text NOT NULL,
    count bigint NOT NULL
)
WITH (fillfactor='70');

CREATE VIEW public.project_hourly_counts AS
 SELECT hourly_counts.project_id,
    hourly_counts.hour,
    (sum(hourly_counts.count))::bigint AS count
   FROM public.hourly_counts
  GROUP BY hourly_counts.project_id, hourly_counts.hour;

CREATE TABLE public.projects (
    id bigint NOT NULL,
    slug text NOT NULL,
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    first_event_at timestamp with time zone,
    CONSTRAINT projects_id_check CHECK ((id > 0))
);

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

CREATE VIEW public.release_hourly_counts AS
 SELECT hourly_counts.project_id,
    hourly_counts.release,
    hourly_counts.hour,
    (sum(hourly_counts.count))::bigint AS count
   FROM public.hourly_counts
  WHERE (hourly_counts.release <> ''::text)
  GROUP BY hourly_counts.project_id, hourly_counts.release, hourly_counts.hour;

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

CREATE VIEW public.sentry_eventmapping AS
 SELECT hashtextextended((m.event_id)::text, m.project_id) AS id,
    m.project_id,
    m.issue_id AS group_id,
    replace((m.event_id)::text, '-'::text, ''::text) AS event_id,
    m.received_at AS date_added
   FROM (public.event_mappings m
     LEFT JOIN public.projects p ON ((p.id = m.project_id)));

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

CREATE VIEW public.sentry_messagefiltervalue AS
 SELECT hashtextextended(((t.key || '='::text) || t.value), t.issue_id) AS id,
    i.project_id,
    t.issue_id AS group_id,
    t.key,
    t.value,
    t.times_seen,
    t.first_seen,
    t.last_seen
   FROM (public.issue_tags t
     JOIN public.issues i ON ((i.id = t.issue_id)));

CREATE VIEW public.sentry_filtervalue AS
 SELECT hashtextextended(((sentry_messagefiltervalue.key || '='::text) || sentry_messagefiltervalue.value), sentry_messagefiltervalue.project_id) AS id,
    sentry_messagefiltervalue.project_id,
    sentry_messagefiltervalue.key,
    sentry_messagefiltervalue.value,
    (sum(sentry_messagefiltervalue.times_seen))::bigint AS times_seen,
    min(sentry_messagefiltervalue.first_seen) AS first_seen,
    max(sentry_messagefiltervalue.last_seen) AS last_seen
   FROM public.sentry_messagefiltervalue
  GROUP BY sentry_messagefiltervalue.project_id, sentry_messagefiltervalue.key, sentry_messagefiltervalue.value;

CREATE VIEW public.sentry_filterkey AS
 SELECT hashtextextended(sentry_filtervalue.key, sentry_filtervalue.project_id) AS id,
    sentry_filtervalue.project_id,
    sentry_filtervalue.key,
    NULL::text AS label,
    count(*) AS values_seen,
    0 AS status
   FROM public.sentry_filtervalue
  GROUP BY sentry_filtervalue.project_id, sentry_filtervalue.key;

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

CREATE VIEW public.user_reports AS
 SELECT r.id,
    r.project_id,
    r.event_id,
    m.issue_id,
    r.received_at,
    r.name,
    r.email,
    r.comments
   FROM (internal.reports r
     LEFT JOIN public.event_mappings m USING (project_id, event_id));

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

ALTER TABLE ONLY internal.event_rows ATTACH PARTITION internal.event_rows_20270101 FOR VALUES FROM ('2027-01-01 00:00:00+00') TO ('2027-01-02 00:00:00+00');

ALTER TABLE ONLY internal.event_templates ATTACH PARTITION internal.event_templates_20270101 FOR VALUES FROM ('2027-01-01') TO ('2027-01-02');

ALTER TABLE ONLY public.knex_migrations ALTER COLUMN id SET DEFAULT nextval('public.knex_migrations_id_seq'::regclass);

ALTER TABLE ONLY public.knex_migrations_lock ALTER COLUMN index SET DEFAULT nextval('public.knex_migrations_lock_index_seq'::regclass);

COPY internal.alert_deliveries (id, alert_id, message, state, attempts, result, created_at, attempted_at, due_at, busy_until) FROM stdin;
\.

COPY internal.alert_watches (alert_id, issue_id, state, updated_at) FROM stdin;
\.

COPY internal.alerts (id, project_id, channel, target, secret, triggers, environment, level, spike_count, spike_window_ms, created_at, period_ends_at, period_messages, held_back) FROM stdin;
\.

COPY internal.api_tokens (id, name, hash, scopes, created_at, last_used_at) FROM stdin;
\.

COPY internal.attachment_rows (id, project_id, event_id, received_at, name, content_type, size, sha1, content, blob_key) FROM stdin;
1	1	05eb9f51-2966-475f-bd7f-d3f4f3645951	2027-01-01 12:09:06.462+00	in-a-row.txt	text/plain	8	87fbcab0232e78f3575327a2cba6b6be75f2db35	\\x696e206120726f77	\N
2	1	2d3c2d8a-6332-4f24-ba5c-97b716069243	2027-01-01 12:09:06.462+00	in-a-blob.txt	text/plain	9	5e79d98d660baea8d71c55dc8a0762db47fbf223	\N	attachments/1/6d1f0c52-3b7a-4e19-9c44-0a5e8f2b7d31
\.

COPY internal.blob_store_users (store_id, is_worker, seen_at) FROM stdin;
\.

COPY internal.blob_trash (key) FROM stdin;
\.

COPY internal.blobs (key, created_at, content) FROM stdin;
\.

COPY internal.bundle_chunks (sha1, size, blob_key, uploaded_at) FROM stdin;
\.

COPY internal.bundle_files (id, bundle_id, release, url, debug_id, is_map, map_urls, headers, size, sha1, pack_key, pack_start, pack_end) FROM stdin;
\.

COPY internal.bundle_packs (blob_key, bundle_id, size) FROM stdin;
\.

COPY internal.bundles (id, project_id, release, dist, checksum, uploaded_at, used_at) FROM stdin;
\.

COPY internal.commit_fixes (project_id, commit_id, short_id) FROM stdin;
\.

COPY internal.discarded_issues (id, project_id, short_id, title, discarded_at) FROM stdin;
\.

COPY internal.event_rows_20270101 (id, project_id, issue_id, "timestamp", received_at, event_id, template_id, kept, level, platform, title, release, environment, counted_tags, loose_tags, fills) FROM stdin;
1	1	1	2027-01-01 12:09:06.455+00	2027-01-01 12:09:06.457+00	05eb9f51-2966-475f-bd7f-d3f4f3645951	d6229ded-30df-9463-c147-93c9176142b0	t	error	python	FormatError: Format went wrong	1.0	prod	\N	{"from": "database", "level": "error", "environment": "prod", "sentry:user": "id:database", "sentry:release": "1.0"}	{"event_id":"05eb9f512966475fbd7fd3f4f3645951","platform":"python","release":"1.0","environment":"prod","user":{"id":"database"},"tags":{"from":"database"},"extra":{"wide":9223372036854775807},"timestamp":1798805346.455,"level":"error"}{"rate":"100% ü"}"Format went wrong"
2	1	1	2027-01-01 12:09:06.461+00	2027-01-01 12:09:06.461+00	2d3c2d8a-6332-4f24-ba5c-97b716069243	d6229ded-30df-9463-c147-93c9176142b0	t	error	python	FormatError: Format went wrong	1.0	prod	{"from": "database", "level": "error", "environment": "prod", "sentry:user": "id:database", "sentry:release": "1.0"}	{}	{"event_id":"2d3c2d8a63324f24ba5c97b716069243","platform":"python","release":"1.0","environment":"prod","user":{"id":"database"},"tags":{"from":"database"},"extra":{"wide":9223372036854775807},"timestamp":1798805346.461,"level":"error"}{"rate":"100% ü"}"Format went wrong"
\.

COPY internal.event_templates_20270101 (project_id, id, day, template) FROM stdin;
1	d6229ded-30df-9463-c147-93c9176142b0	2027-01-01	{"exception":{"values":[{"type":"FormatError","value":%3$s,"stacktrace":{"frames":[{"filename":"app/main.py","function":"main","lineno":3,"context_line":"run()","in_app":true,"abs_path":"app/main.py"},{"filename":"app/work.py","function":"do_Format","lineno":12,"context_line":"raise problem","in_app":true,"vars":%2$s,"abs_path":"app/work.py"}]}}]},%1$s
\.

COPY internal.failed_events (id, project_id, event_id, failed_at, reason, batch) FROM stdin;
\.

COPY internal.first_run_links (token_hash) FROM stdin;
\.

COPY internal.github_deliveries (id, project_id, delivery_id, type, facts, state, result, received_at) FROM stdin;
\.

COPY internal.github_links (issue_id, name, changed_at) FROM stdin;
\.

COPY internal.github_repositories (project_id, name, url, pinged_at) FROM stdin;
\.

COPY internal.installation (only_row, id, url) FROM stdin;
t	33c3da56-2712-494f-956e-7ad191e68a33	http://127.0.0.1:9000
\.

COPY internal.issue_redirects (old_id, short_id, issue_id) FROM stdin;
\.

COPY internal.issue_users (issue_id, user_hash) FROM stdin;
1	cdf9256d-5f64-78a6-487b-c9edfd4b8c99
\.

COPY internal.log_fields (project_id, name, "position") FROM stdin;
\.

COPY internal.login_attempts (bucket_hash, attempts, expires_at) FROM stdin;
\.

COPY internal.project_keys (key, project_id, secret, active, rate_limit, created_at) FROM stdin;
61daf13ca257459abd0cabc644718c89	1	17fff234fbdb4fe5a3bb2f687dae3a06	t	\N	2027-01-01 12:09:05.213168+00
\.

COPY internal.project_state (project_id, settings, issue_counter) FROM stdin;
1	{"retention-days": ["off"]}	1
\.

COPY internal.reports (id, project_id, report_id, event_id, received_at, name, email, comments) FROM stdin;
1	1	05eb9f51-2966-475f-bd7f-d3f4f3645951	05eb9f51-2966-475f-bd7f-d3f4f3645951	2027-01-01 12:09:06.462+00	\N	\N	It broke
\.

COPY internal.saved_batches (id, saved_at) FROM stdin;
05ce9901-9d7a-475e-8a50-260006150061	2027-01-01 12:09:06.584066+00
\.

COPY internal.sessions (token_hash, user_id, expires_at) FROM stdin;
\.

COPY internal.signals (id, project_id, events) FROM stdin;
\.

COPY internal.tag_counts (issue_id, times_seen, first_seen, last_seen, key, value) FROM stdin;
1	1	2027-01-01 12:09:06.461+00	2027-01-01 12:09:06.461+00	from	database
1	1	2027-01-01 12:09:06.461+00	2027-01-01 12:09:06.461+00	level	error
1	1	2027-01-01 12:09:06.461+00	2027-01-01 12:09:06.461+00	environment	prod
1	1	2027-01-01 12:09:06.461+00	2027-01-01 12:09:06.461+00	sentry:release	1.0
1	1	2027-01-01 12:09:06.461+00	2027-01-01 12:09:06.461+00	sentry:user	id:database
\.

COPY internal.tag_keys (project_id, key) FROM stdin;
1	from
1	level
1	environment
1	sentry:release
1	sentry:user
\.

COPY internal.thinned_issues (issue_id, project_id, cutoff) FROM stdin;
\.

COPY internal.users (id, email, role, password_hash, created_at, last_login_at) FROM stdin;
\.

COPY public.deploys (id, release_id, environment, name, url, started_at, finished_at) FROM stdin;
\.

COPY public.environments (id, project_id, name, first_seen, last_seen) FROM stdin;
1	1	prod	2027-01-01 12:09:06.455+00	2027-01-01 12:09:06.461+00
\.

COPY public.event_mappings (project_id, event_id, issue_id, received_at) FROM stdin;
1	05eb9f51-2966-475f-bd7f-d3f4f3645951	1	2027-01-01 12:09:06.457+00
1	2d3c2d8a-6332-4f24-ba5c-97b716069243	1	2027-01-01 12:09:06.461+00
\.

COPY public.hourly_counts (project_id, issue_id, hour, count, release, environment) FROM stdin;
1	1	2027-01-01 12:00:00+00	2	1.0	prod
\.

COPY public.issue_activity (id, issue_id, at, type, actor, data) FROM stdin;
\.

COPY public.issue_hashes (project_id, hash, issue_id, discard_id, version, source, parts) FROM stdin;
1	81c6c3e9-af14-7b01-b591-19d30dd51e3a	1	\N	1	app	["type: FormatError","main.py in main: run()","work.py in do_Format: raise problem"]
\.

COPY public.issue_releases (project_id, issue_id, times_seen, first_seen, last_seen, release, environment) FROM stdin;
1	1	2	2027-01-01 12:09:06.455+00	2027-01-01 12:09:06.461+00	1.0	prod
\.

COPY public.issues (id, project_id, number, short_id, title, culprit, level, platform, logger, status, times_seen, users_seen, first_seen, last_seen, first_release, first_release_at, last_release, last_release_at, active_at, regressed_at, resolved_at, resolution, resolution_release, ignored_until, ignored_until_count, spare_event_id) FROM stdin;
1	1	1	DEFAULT-1	FormatError: Format went wrong	app/work.py in do_Format	error	python	\N	unresolved	2	1	2027-01-01 12:09:06.455+00	2027-01-01 12:09:06.461+00	1.0	2027-01-01 12:09:06.455+00	1.0	2027-01-01 12:09:06.461+00	2027-01-01 12:09:06.589+00	\N	\N	\N	\N	\N	\N	\N
\.

COPY public.knex_migrations (id, name, batch, migration_time) FROM stdin;
1	0001_projects.sql	1	2027-01-01 12:09:05.214+00
2	0002_issues.sql	1	2027-01-01 12:09:05.253+00
3	0003_events.sql	1	2027-01-01 12:09:05.281+00
4	0004_pipeline.sql	1	2027-01-01 12:09:05.299+00
5	0005_sentry8_views.sql	1	2027-01-01 12:09:05.306+00
6	0006_users.sql	1	2027-01-01 12:09:05.321+00
7	0007_api.sql	1	2027-01-01 12:09:05.349+00
8	0008_integrations.sql	1	2027-01-01 12:09:05.378+00
9	0009_maintenance.sql	1	2027-01-01 12:09:05.382+00
\.

COPY public.knex_migrations_lock (index, is_locked) FROM stdin;
1	0
\.

COPY public.outcomes (project_id, hour, outcome, reason, count) FROM stdin;
1	2027-01-01 12:00:00+00	stored	event	2
1	2027-01-01 12:00:00+00	stored	user_report	1
1	2027-01-01 12:00:00+00	stored	attachment	2
\.

COPY public.projects (id, slug, name, created_at, first_event_at) FROM stdin;
1	default	default	2027-01-01 12:09:05.189043+00	2027-01-01 12:09:06.457+00
\.

COPY public.release_commits (release_id, "position", commit_id, repository, message, author_name, author_email, committed_at) FROM stdin;
\.

COPY public.releases (id, project_id, version, created_at, first_seen, last_seen, released_at, ref, url, declared) FROM stdin;
1	1	1.0	2027-01-01 12:09:06.584066+00	2027-01-01 12:09:06.455+00	2027-01-01 12:09:06.461+00	\N	\N	\N	f
\.

SELECT pg_catalog.setval('internal.alert_deliveries_id_seq', 1, false);

SELECT pg_catalog.setval('internal.alerts_id_seq', 1, false);

SELECT pg_catalog.setval('internal.api_tokens_id_seq', 1, false);

SELECT pg_catalog.setval('internal.attachment_rows_id_seq', 2, true);

SELECT pg_catalog.setval('internal.bundle_files_id_seq', 1, false);

SELECT pg_catalog.setval('internal.bundles_id_seq', 1, false);

SELECT pg_catalog.setval('internal.deploy_ids', 1, false);

SELECT pg_catalog.setval('internal.event_rows_id_seq', 2, true);

SELECT pg_catalog.setval('internal.failed_events_id_seq', 1, false);

SELECT pg_catalog.setval('internal.github_deliveries_id_seq', 1, false);

SELECT pg_catalog.setval('internal.log_fields_position_seq', 1, false);

SELECT pg_catalog.setval('internal.project_ids', 2, false);

SELECT pg_catalog.setval('internal.reports_id_seq', 1, true);

SELECT pg_catalog.setval('internal.signals_id_seq', 1, false);

SELECT pg_catalog.setval('internal.users_id_seq', 1, false);

SELECT pg_catalog.setval('public.environments_id_seq', 1, true);

SELECT pg_catalog.setval('public.issue_activity_id_seq', 1, false);

SELECT pg_catalog.setval('public.issues_id_seq', 1, true);

SELECT pg_catalog.setval('public.knex_migrations_id_seq', 9, true);

SELECT pg_catalog.setval('public.knex_migrations_lock_index_seq', 1, true);

SELECT pg_catalog.setval('public.releases_id_seq', 1, true);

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

ALTER TABLE ONLY internal.commit_fixes
    ADD CONSTRAINT commit_fixes_pkey PRIMARY KEY (project_id, commit_id, short_id);

ALTER TABLE ONLY internal.discarded_issues
    ADD CONSTRAINT discarded_issues_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.event_templates
    ADD CONSTRAINT event_templates_pkey PRIMARY KEY (project_id, id, day);

ALTER TABLE ONLY internal.event_templates_20270101
    ADD CONSTRAINT event_templates_20270101_pkey PRIMARY KEY (project_id, id, day);

ALTER TABLE ONLY internal.failed_events
    ADD CONSTRAINT failed_events_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.first_run_links
    ADD CONSTRAINT first_run_links_pkey PRIMARY KEY (token_hash);

ALTER TABLE ONLY internal.github_deliveries
    ADD CONSTRAINT github_deliveries_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.github_deliveries
    ADD CONSTRAINT github_deliveries_project_id_delivery_id_key UNIQUE (project_id, delivery_id);

ALTER TABLE ONLY internal.github_links
    ADD CONSTRAINT github_links_pkey PRIMARY KEY (issue_id, name);

ALTER TABLE ONLY internal.github_repositories
    ADD CONSTRAINT github_repositories_pkey PRIMARY KEY (project_id, name);

ALTER TABLE ONLY internal.installation
    ADD CONSTRAINT installation_pkey PRIMARY KEY (only_row);

ALTER TABLE ONLY internal.issue_redirects
    ADD CONSTRAINT issue_redirects_pkey PRIMARY KEY (old_id);

ALTER TABLE ONLY internal.issue_redirects
    ADD CONSTRAINT issue_redirects_short_id_key UNIQUE (short_id);

ALTER TABLE ONLY internal.issue_users
    ADD CONSTRAINT issue_users_pkey PRIMARY KEY (issue_id, user_hash);

ALTER TABLE ONLY internal.log_fields
    ADD CONSTRAINT log_fields_pkey PRIMARY KEY (project_id, name);

ALTER TABLE ONLY internal.login_attempts
    ADD CONSTRAINT login_attempts_pkey PRIMARY KEY (bucket_hash);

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

ALTER TABLE ONLY internal.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (token_hash);

ALTER TABLE ONLY internal.signals
    ADD CONSTRAINT signals_pkey PRIMARY KEY (id);

ALTER TABLE ONLY internal.tag_counts
    ADD CONSTRAINT tag_counts_pkey PRIMARY KEY (issue_id, key, value);

ALTER TABLE ONLY internal.tag_keys
    ADD CONSTRAINT tag_keys_pkey PRIMARY KEY (project_id, key);

ALTER TABLE ONLY internal.thinned_issues
    ADD CONSTRAINT thinned_issues_pkey PRIMARY KEY (issue_id);

ALTER TABLE ONLY internal.users
    ADD CONSTRAINT users_email_key UNIQUE (email);

ALTER TABLE ONLY internal.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.deploys
    ADD CONSTRAINT deploys_pkey PRIMARY KEY (release_id, id);

ALTER TABLE ONLY public.environments
    ADD CONSTRAINT environments_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.environments
    ADD CONSTRAINT environments_project_id_name_key UNIQUE (project_id, name);

ALTER TABLE ONLY public.event_mappings
    ADD CONSTRAINT event_mappings_pkey PRIMARY KEY (project_id, event_id);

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

ALTER TABLE ONLY public.knex_migrations_lock
    ADD CONSTRAINT knex_migrations_lock_pkey PRIMARY KEY (index);

ALTER TABLE ONLY public.knex_migrations
    ADD CONSTRAINT knex_migrations_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.outcomes
    ADD CONSTRAINT outcomes_pkey PRIMARY KEY (project_id, hour, outcome, reason);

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

CREATE INDEX alert_deliveries_alert_id_id_idx ON internal.alert_deliveries USING btree (alert_id, id);

CREATE INDEX alert_deliveries_alert_id_idx ON internal.alert_deliveries USING btree (alert_id) WHERE (state = 'pending'::text);

CREATE INDEX alerts_project_id_idx ON internal.alerts USING btree (project_id);

CREATE INDEX bundle_files_bundle_id_idx ON internal.bundle_files USING btree (bundle_id);

CREATE INDEX bundle_files_debug_id_idx ON internal.bundle_files USING btree (debug_id) WHERE (debug_id IS NOT NULL);

CREATE INDEX bundle_files_release_url_idx ON internal.bundle_files USING btree (release, url);

CREATE INDEX bundle_packs_bundle_id_idx ON internal.bundle_packs USING btree (bundle_id);

CREATE INDEX event_rows_event_id_idx ON ONLY internal.event_rows USING btree (event_id);

CREATE INDEX event_rows_20270101_event_id_idx ON internal.event_rows_20270101 USING btree (event_id);

CREATE INDEX event_rows_id_idx ON ONLY internal.event_rows USING brin (id);

CREATE INDEX event_rows_20270101_id_idx ON internal.event_rows_20270101 USING brin (id);

CREATE INDEX event_rows_issue_id_idx ON ONLY internal.event_rows USING btree (issue_id) WHERE (counted_tags IS NULL);

CREATE INDEX event_rows_20270101_issue_id_idx ON internal.event_rows_20270101 USING btree (issue_id) WHERE (counted_tags IS NULL);

CREATE INDEX event_rows_issue_id_kept_timestamp_idx ON ONLY internal.event_rows USING btree (issue_id, kept, "timestamp");

CREATE INDEX event_rows_20270101_issue_id_kept_timestamp_idx ON internal.event_rows_20270101 USING btree (issue_id, kept, "timestamp");

CREATE INDEX event_rows_loose_tags_idx ON ONLY internal.event_rows USING gin (loose_tags jsonb_path_ops) WHERE (counted_tags IS NULL);

CREATE INDEX event_rows_20270101_loose_tags_idx ON internal.event_rows_20270101 USING gin (loose_tags jsonb_path_ops) WHERE (counted_tags IS NULL);

CREATE INDEX event_rows_loose_tags_idx1 ON ONLY internal.event_rows USING gin (loose_tags jsonb_path_ops) WHERE (counted_tags IS NOT NULL);

CREATE INDEX event_rows_20270101_loose_tags_idx1 ON internal.event_rows_20270101 USING gin (loose_tags jsonb_path_ops) WHERE (counted_tags IS NOT NULL);

CREATE INDEX event_rows_received_at_idx ON ONLY internal.event_rows USING btree (received_at);

CREATE INDEX event_rows_20270101_received_at_idx ON internal.event_rows_20270101 USING btree (received_at);

CREATE INDEX github_deliveries_id_idx ON internal.github_deliveries USING btree (id) WHERE (state = 'queued'::text);

CREATE INDEX github_links_name_idx ON internal.github_links USING btree (name);

CREATE INDEX issue_redirects_issue_id_idx ON internal.issue_redirects USING btree (issue_id);

CREATE INDEX login_attempts_expires_at_idx ON internal.login_attempts USING btree (expires_at);

CREATE INDEX reports_project_id_event_id_idx ON internal.reports USING btree (project_id, event_id);

CREATE INDEX sessions_user_id_idx ON internal.sessions USING btree (user_id);

CREATE INDEX tag_counts_key_value_idx ON internal.tag_counts USING btree (key, value);

CREATE INDEX issue_activity_issue_id_idx ON public.issue_activity USING btree (issue_id);

CREATE INDEX issue_hashes_issue_id_idx ON public.issue_hashes USING btree (issue_id);

CREATE INDEX issues_ignored_until_idx ON public.issues USING btree (ignored_until) WHERE (ignored_until IS NOT NULL);

ALTER INDEX internal.event_rows_event_id_idx ATTACH PARTITION internal.event_rows_20270101_event_id_idx;

ALTER INDEX internal.event_rows_id_idx ATTACH PARTITION internal.event_rows_20270101_id_idx;

ALTER INDEX internal.event_rows_issue_id_idx ATTACH PARTITION internal.event_rows_20270101_issue_id_idx;

ALTER INDEX internal.event_rows_issue_id_kept_timestamp_idx ATTACH PARTITION internal.event_rows_20270101_issue_id_kept_timestamp_idx;

ALTER INDEX internal.event_rows_loose_tags_idx ATTACH PARTITION internal.event_rows_20270101_loose_tags_idx;

ALTER INDEX internal.event_rows_loose_tags_idx1 ATTACH PARTITION internal.event_rows_20270101_loose_tags_idx1;

ALTER INDEX internal.event_rows_received_at_idx ATTACH PARTITION internal.event_rows_20270101_received_at_idx;

ALTER INDEX internal.event_templates_pkey ATTACH PARTITION internal.event_templates_20270101_pkey;

CREATE TRIGGER move_github_links AFTER INSERT ON internal.issue_redirects FOR EACH ROW EXECUTE FUNCTION internal.move_github_links();

CREATE TRIGGER trash_blob AFTER DELETE ON internal.attachment_rows FOR EACH ROW WHEN ((old.blob_key IS NOT NULL)) EXECUTE FUNCTION internal.trash_blob();

CREATE TRIGGER trash_blob AFTER DELETE ON internal.bundle_chunks FOR EACH ROW EXECUTE FUNCTION internal.trash_blob();

CREATE TRIGGER trash_blob AFTER DELETE ON internal.bundle_packs FOR EACH ROW EXECUTE FUNCTION internal.trash_blob();

ALTER TABLE ONLY internal.alert_deliveries
    ADD CONSTRAINT alert_deliveries_alert_id_fkey FOREIGN KEY (alert_id) REFERENCES internal.alerts(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.alert_watches
    ADD CONSTRAINT alert_watches_alert_id_fkey FOREIGN KEY (alert_id) REFERENCES internal.alerts(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.alerts
    ADD CONSTRAINT alerts_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.attachment_rows
    ADD CONSTRAINT attachment_rows_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.bundle_files
    ADD CONSTRAINT bundle_files_bundle_id_fkey FOREIGN KEY (bundle_id) REFERENCES internal.bundles(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.bundle_packs
    ADD CONSTRAINT bundle_packs_bundle_id_fkey FOREIGN KEY (bundle_id) REFERENCES internal.bundles(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.bundles
    ADD CONSTRAINT bundles_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.commit_fixes
    ADD CONSTRAINT commit_fixes_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.discarded_issues
    ADD CONSTRAINT discarded_issues_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.failed_events
    ADD CONSTRAINT failed_events_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.github_deliveries
    ADD CONSTRAINT github_deliveries_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.github_links
    ADD CONSTRAINT github_links_issue_id_fkey FOREIGN KEY (issue_id) REFERENCES public.issues(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.github_repositories
    ADD CONSTRAINT github_repositories_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.issue_redirects
    ADD CONSTRAINT issue_redirects_issue_id_fkey FOREIGN KEY (issue_id) REFERENCES public.issues(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.log_fields
    ADD CONSTRAINT log_fields_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.project_keys
    ADD CONSTRAINT project_keys_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.project_state
    ADD CONSTRAINT project_state_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.reports
    ADD CONSTRAINT reports_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.sessions
    ADD CONSTRAINT sessions_user_id_fkey FOREIGN KEY (user_id) REFERENCES internal.users(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.signals
    ADD CONSTRAINT signals_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.tag_keys
    ADD CONSTRAINT tag_keys_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY internal.thinned_issues
    ADD CONSTRAINT thinned_issues_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.deploys
    ADD CONSTRAINT deploys_release_id_fkey FOREIGN KEY (release_id) REFERENCES public.releases(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.environments
    ADD CONSTRAINT environments_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.issue_activity
    ADD CONSTRAINT issue_activity_issue_id_fkey FOREIGN KEY (issue_id) REFERENCES public.issues(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.release_commits
    ADD CONSTRAINT release_commits_release_id_fkey FOREIGN KEY (release_id) REFERENCES public.releases(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.releases
    ADD CONSTRAINT releases_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;

