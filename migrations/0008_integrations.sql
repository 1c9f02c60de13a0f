CREATE TABLE internal.alerts (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  project_id bigint NOT NULL REFERENCES projects ON DELETE CASCADE,
  channel text NOT NULL CHECK (channel IN ('webhook', 'slack', 'email')),
  target text NOT NULL,
  secret text,
  triggers text[] NOT NULL,
  environment text,
  level text,
  spike_count bigint NOT NULL,
  spike_window_ms bigint NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now(),
  -- The throttle: messages written in the period that ends then, and those that were not.
  period_ends_at timestamptz NOT NULL DEFAULT now(),
  period_messages integer NOT NULL DEFAULT 0,
  held_back bigint NOT NULL DEFAULT 0
);
CREATE INDEX ON internal.alerts (project_id);

-- What an alert remembers of an issue. No foreign key to issues: these rows are written without the project's lock.
CREATE TABLE internal.alert_watches (
  alert_id bigint NOT NULL REFERENCES internal.alerts ON DELETE CASCADE,
  issue_id bigint NOT NULL,
  state jsonb NOT NULL,
  updated_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (alert_id, issue_id)
) WITH (fillfactor = 70);

CREATE TABLE internal.alert_deliveries (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  alert_id bigint NOT NULL REFERENCES internal.alerts ON DELETE CASCADE,
  -- Text, so that every attempt sends the same bytes.
  message json NOT NULL,
  state text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'sent', 'failed')),
  attempts integer NOT NULL DEFAULT 0,
  result text,
  created_at timestamptz NOT NULL DEFAULT now(),
  attempted_at timestamptz,
  due_at timestamptz NOT NULL DEFAULT now(),
  -- Until then nothing else goes to this alert's target: a worker is sending this, or the target asked for a pause.
  busy_until timestamptz
);
CREATE INDEX ON internal.alert_deliveries (alert_id, id);
CREATE INDEX ON internal.alert_deliveries (alert_id) WHERE state = 'pending';

CREATE TABLE internal.github_deliveries (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  project_id bigint NOT NULL REFERENCES projects ON DELETE CASCADE,
  delivery_id text NOT NULL,
  type text NOT NULL,
  -- The few fields that its handler needs, never titles or messages. Null if the payload could not be read.
  facts jsonb,
  state text NOT NULL CHECK (state IN ('queued', 'done', 'ignored', 'failed')),
  result text,
  received_at timestamptz NOT NULL DEFAULT now(),
  UNIQUE (project_id, delivery_id)
);
CREATE INDEX ON internal.github_deliveries (id) WHERE state = 'queued';

CREATE TABLE internal.github_repositories (
  project_id bigint NOT NULL REFERENCES projects ON DELETE CASCADE,
  name text NOT NULL,
  url text,
  pinged_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (project_id, name)
);

CREATE TABLE internal.github_links (
  issue_id bigint NOT NULL REFERENCES issues ON DELETE CASCADE,
  -- owner/repo#12 or owner/repo@1a2b3c4
  name text NOT NULL,
  -- When it was last closed or reopened. Deliveries may arrive out of order.
  changed_at timestamptz,
  PRIMARY KEY (issue_id, name)
);
CREATE INDEX ON internal.github_links (name);

CREATE FUNCTION internal.move_github_links() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO internal.github_links
  SELECT NEW.issue_id, name, changed_at FROM internal.github_links WHERE issue_id = NEW.old_id
  ON CONFLICT DO NOTHING;
  RETURN NULL;
END $$;

-- A merge writes the redirect just before it deletes the merged issue.
CREATE TRIGGER move_github_links AFTER INSERT ON internal.issue_redirects
FOR EACH ROW EXECUTE FUNCTION internal.move_github_links();

-- The fields of a project's imported logs. An export needs its columns before it reads the first event.
CREATE TABLE internal.log_fields (
  project_id bigint NOT NULL REFERENCES projects ON DELETE CASCADE,
  name text NOT NULL,
  position bigint GENERATED ALWAYS AS IDENTITY,
  PRIMARY KEY (project_id, name)
);
