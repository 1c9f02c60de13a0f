-- Outcomes are counted by Sentry's data category. Older rows and older batches have none, so their reason decides.
CREATE FUNCTION internal.implied_category(outcome text, reason text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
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

ALTER TABLE outcomes ADD COLUMN category text NOT NULL DEFAULT 'error';
UPDATE outcomes SET category = internal.implied_category(outcome, reason)
WHERE internal.implied_category(outcome, reason) <> 'error';
ALTER TABLE outcomes DROP CONSTRAINT outcomes_pkey, ADD PRIMARY KEY (project_id, hour, outcome, reason, category);

COMMENT ON COLUMN outcomes.category IS 'Sentry''s data category of the items, such as error, attachment or feedback.';
