-- Read-only views under Sentry 8's names. Tag keys and values have no rows here, so their ids are hashes.
-- Each view joins or groups, which also keeps Postgres from passing a write through it.
CREATE VIEW sentry_project AS
SELECT p.id, 1::bigint AS organization_id, p.name, p.slug, 0 AS status, p.first_event_at AS first_event,
  p.created_at AS date_added
FROM projects p LEFT JOIN internal.project_state s ON s.project_id = p.id;

CREATE VIEW sentry_groupedmessage AS
SELECT i.id, i.project_id, coalesce(i.logger, '') AS logger,
  array_position(ARRAY['debug', 'info', 'warning', 'error', 'fatal'], i.level) * 10 AS level,
  rtrim(i.title || ' ' || i.culprit) AS message, i.culprit AS view,
  array_position(ARRAY['unresolved', 'resolved', 'ignored'], i.status) - 1 AS status,
  i.times_seen, i.first_seen, i.last_seen, i.active_at, i.resolved_at, r.id AS first_release_id, i.score,
  i.number AS short_id, i.platform,
  (SELECT count(*) FROM issue_activity a WHERE a.issue_id = i.id AND a.type = 'comment') AS num_comments
FROM issues i LEFT JOIN releases r ON r.project_id = i.project_id AND r.version = i.first_release;

CREATE VIEW sentry_message AS
SELECT e.id, e.project_id, e.issue_id AS group_id, replace(e.event_id::text, '-', '') AS message_id,
  e.title AS message, e.timestamp AS datetime, e.platform
FROM events e LEFT JOIN projects p ON p.id = e.project_id;

CREATE VIEW sentry_eventmapping AS
SELECT hashtextextended(m.event_id::text, m.project_id) AS id, m.project_id, m.issue_id AS group_id,
  replace(m.event_id::text, '-', '') AS event_id, m.received_at AS date_added
FROM event_mappings m LEFT JOIN projects p ON p.id = m.project_id;

CREATE VIEW sentry_eventtag AS
SELECT hashtextextended(t.key, e.id) AS id, e.project_id, e.issue_id AS group_id, e.id AS event_id,
  hashtextextended(t.key, e.project_id) AS key_id, hashtextextended(t.key || '=' || t.value, e.project_id) AS value_id,
  e.received_at AS date_added
FROM events e, jsonb_each_text(e.tags) t;

CREATE VIEW sentry_messagefiltervalue AS
SELECT hashtextextended(t.key || '=' || t.value, t.issue_id) AS id, i.project_id, t.issue_id AS group_id,
  t.key, t.value, t.times_seen, t.first_seen, t.last_seen
FROM issue_tags t JOIN issues i ON i.id = t.issue_id;

CREATE VIEW sentry_filtervalue AS
SELECT hashtextextended(key || '=' || value, project_id) AS id, project_id, key, value,
  sum(times_seen)::bigint AS times_seen, min(first_seen) AS first_seen, max(last_seen) AS last_seen
FROM sentry_messagefiltervalue GROUP BY project_id, key, value;

CREATE VIEW sentry_filterkey AS
SELECT hashtextextended(key, project_id) AS id, project_id, key, NULL::text AS label, count(*) AS values_seen, 0 AS status
FROM sentry_filtervalue GROUP BY project_id, key;

CREATE VIEW sentry_release AS
SELECT r.id, r.project_id, r.version, r.ref, r.url, r.created_at AS date_added, r.released_at AS date_released,
  coalesce(n.count, 0) AS new_groups
FROM releases r LEFT JOIN (SELECT project_id, first_release, count(*) FROM issues GROUP BY 1, 2) n
  ON n.project_id = r.project_id AND n.first_release = r.version;

CREATE VIEW sentry_grouprelease AS
SELECT hashtextextended(r.id || '/' || i.environment, i.issue_id) AS id, i.project_id, i.issue_id AS group_id,
  r.id AS release_id, i.environment, i.first_seen, i.last_seen
FROM issue_releases i JOIN releases r ON r.project_id = i.project_id AND r.version = i.release;

CREATE VIEW sentry_environment AS
SELECT e.id, e.project_id, e.name, e.first_seen AS date_added
FROM environments e LEFT JOIN projects p ON p.id = e.project_id;

CREATE VIEW sentry_userreport AS
SELECT id, project_id, issue_id AS group_id, replace(event_id::text, '-', '') AS event_id, name, email, comments,
  received_at AS date_added
FROM user_reports;

COMMENT ON VIEW sentry_project IS 'Sentry 8''s name for projects.';
COMMENT ON VIEW sentry_groupedmessage IS 'Sentry 8''s name for issues. status: 0 unresolved, 1 resolved, 2 ignored. level: 10 to 50.';
COMMENT ON VIEW sentry_message IS 'Sentry 8''s name for events.';
COMMENT ON VIEW sentry_eventmapping IS 'Sentry 8''s name for event_mappings.';
COMMENT ON VIEW sentry_eventtag IS 'Sentry 8''s name for event_tags. event_id is sentry_message.id.';
COMMENT ON VIEW sentry_messagefiltervalue IS 'Sentry 8''s name for issue_tags.';
COMMENT ON VIEW sentry_filtervalue IS 'Tag values by project, as in Sentry 8. Summed on reading.';
COMMENT ON VIEW sentry_filterkey IS 'Tag keys by project, as in Sentry 8. Summed on reading.';
COMMENT ON VIEW sentry_release IS 'Sentry 8''s name for releases.';
COMMENT ON VIEW sentry_grouprelease IS 'Sentry 8''s name for issue_releases.';
COMMENT ON VIEW sentry_environment IS 'Sentry 8''s name for environments.';
COMMENT ON VIEW sentry_userreport IS 'Sentry 8''s name for user_reports.';
