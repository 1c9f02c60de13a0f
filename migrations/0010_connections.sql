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
