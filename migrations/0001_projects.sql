-- `public` holds what people read with SQL. `internal` holds storage details and every secret.
CREATE SCHEMA internal;

CREATE TABLE internal.installation (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  id uuid NOT NULL DEFAULT gen_random_uuid(),
  -- Where the last web process was reachable, so that commands print a DSN that works.
  url text NOT NULL DEFAULT 'http://127.0.0.1:9000'
);

CREATE TABLE projects (
  id bigint PRIMARY KEY CHECK (id > 0),
  slug text NOT NULL UNIQUE,
  name text NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now(),
  first_event_at timestamptz
);

-- Ids are never handed out twice, so that a queued event cannot land in another project.
CREATE SEQUENCE internal.project_ids START 2;

CREATE TABLE internal.project_state (
  project_id bigint PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
  -- Setting name to the words that were typed for it.
  settings jsonb NOT NULL DEFAULT '{}',
  -- Numbers short ids. It never falls.
  issue_counter bigint NOT NULL DEFAULT 0
);

CREATE TABLE internal.project_keys (
  key text PRIMARY KEY,
  project_id bigint NOT NULL REFERENCES projects ON DELETE CASCADE,
  secret text NOT NULL,
  active boolean NOT NULL DEFAULT true,
  rate_limit text,
  created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE TABLE outcomes (
  project_id bigint NOT NULL,
  hour timestamptz NOT NULL,
  outcome text NOT NULL,
  reason text NOT NULL,
  count bigint NOT NULL,
  PRIMARY KEY (project_id, hour, outcome, reason)
) WITH (fillfactor = 70);

INSERT INTO internal.installation DEFAULT VALUES;
INSERT INTO projects (id, slug, name) VALUES (1, 'default', 'default');
INSERT INTO internal.project_state (project_id) VALUES (1);
INSERT INTO internal.project_keys (key, project_id, secret)
VALUES (replace(gen_random_uuid()::text, '-', ''), 1, replace(gen_random_uuid()::text, '-', ''));

COMMENT ON TABLE projects IS 'One row for each project.';
COMMENT ON COLUMN projects.id IS 'The number at the end of the DSN.';
COMMENT ON COLUMN projects.slug IS 'The name used in commands, URLs and short ids.';
COMMENT ON COLUMN projects.name IS 'The name as it was typed.';
COMMENT ON COLUMN projects.created_at IS 'When the project was made.';
COMMENT ON COLUMN projects.first_event_at IS 'When its first event arrived.';
COMMENT ON TABLE outcomes IS 'What became of every item that clients sent, by hour.';
COMMENT ON COLUMN outcomes.hour IS 'The hour of receipt.';
COMMENT ON COLUMN outcomes.outcome IS 'stored, duplicate, filtered, rate_limited, invalid or unsupported; client_discard counts events that an SDK says it never sent.';
COMMENT ON COLUMN outcomes.reason IS 'The kind of item when stored or unsupported; otherwise the filter, limit or fault.';
COMMENT ON COLUMN outcomes.count IS 'How many items.';
