-- What the last server was started with, so that a command can tell when it lacks REDIS_URL or ERRATA_BLOB_URL.
ALTER TABLE internal.installation
  ADD COLUMN queue_on_redis boolean NOT NULL DEFAULT false,
  ADD COLUMN blob_store text;

-- Errata's search_path is public. Version 0.1.0 followed the role's, so its relations may be in a "$user" schema.
DO $$
DECLARE
  home regnamespace := (
    SELECT relnamespace FROM pg_constraint JOIN pg_class c ON c.oid = confrelid
    WHERE conrelid = 'internal.project_keys'::regclass AND relname = 'projects');
  relation text;
BEGIN
  IF home = 'public'::regnamespace THEN RETURN; END IF;
  FOREACH relation IN ARRAY '{
    projects, outcomes, issues, issue_hashes, issue_activity, releases, environments, issue_releases, hourly_counts,
    issue_hourly_counts, project_hourly_counts, release_hourly_counts, environment_hourly_counts, event_mappings,
    events, event_tags, issue_tags, user_reports, attachments, release_commits, deploys, sentry_project,
    sentry_groupedmessage, sentry_message, sentry_eventmapping, sentry_eventtag, sentry_messagefiltervalue,
    sentry_filtervalue, sentry_filterkey, sentry_release, sentry_grouprelease, sentry_environment, sentry_userreport
  }'::text[] LOOP
    EXECUTE format('ALTER TABLE %s.%I SET SCHEMA public', home, relation);
  END LOOP;
END $$;

-- The projects whose alerts have said that the disk is full. A row goes when there is room again.
CREATE TABLE internal.disk_refusals (
  project_id bigint PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
  refused_at timestamptz NOT NULL DEFAULT now(),
  -- Bytes, the least seen while it was refused.
  least_room bigint NOT NULL
);

-- One row. The cleanup schedule of a private Postgres tells a jump of the machine's clock by it.
CREATE TABLE internal.schedule_clock (
  seen_at timestamptz NOT NULL,
  jumped_from timestamptz,
  jumped_to timestamptz,
  -- How much running time the schedule has yet to wait out.
  wait interval NOT NULL DEFAULT '0'
);
-- The latest event is the best sign of when an older version last ran.
INSERT INTO internal.schedule_clock (seen_at) SELECT least(max(received_at), now()) FROM internal.event_rows;
