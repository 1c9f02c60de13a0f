-- Which node runs the chores. The row is renewed every few seconds and is worth nothing after a crash, so it is unlogged.
CREATE UNLOGGED TABLE internal.chore_lease (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  holder uuid NOT NULL,
  renewed_at timestamptz NOT NULL DEFAULT now()
);

-- Work that a transaction leaves for later. The tasks of one topic and queue are handled one at a time, oldest first.
CREATE TABLE internal.outbox (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  project_id bigint NOT NULL,
  topic text NOT NULL,
  queue_id bigint NOT NULL,
  payload json NOT NULL,
  attempts integer NOT NULL DEFAULT 0,
  -- A new task is due whatever the clock says.
  due_at timestamptz NOT NULL DEFAULT 'epoch',
  -- Until then the whole queue waits: a worker is sending this task, or it failed and the others may not pass it.
  busy_until timestamptz
);
CREATE INDEX ON internal.outbox (topic, queue_id, id);
CREATE INDEX ON internal.outbox (busy_until) WHERE busy_until IS NOT NULL;

-- A foreign key would wait for a task that is being handled, and its handler may be waiting for the project's lock.
-- Such a task is skipped here, and ends when its handler finds the project gone.
CREATE FUNCTION internal.delete_project_tasks() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM internal.outbox
  WHERE id IN (SELECT id FROM internal.outbox WHERE project_id = OLD.id FOR UPDATE SKIP LOCKED);
  RETURN NULL;
END $$;

CREATE TRIGGER delete_project_tasks AFTER DELETE ON projects
FOR EACH ROW EXECUTE FUNCTION internal.delete_project_tasks();

-- Nothing may be added to the three former queues while their pending rows move.
LOCK TABLE internal.signals, internal.alert_deliveries, internal.github_deliveries;

INSERT INTO internal.outbox (project_id, topic, queue_id, payload)
SELECT project_id, 'post-process', project_id, events FROM internal.signals ORDER BY id;
DROP TABLE internal.signals;

-- The two tables of deliveries stay as the history that users read.
INSERT INTO internal.outbox (project_id, topic, queue_id, payload, attempts, due_at, busy_until)
SELECT a.project_id, 'alert', a.id, to_json(d.id), d.attempts, d.due_at, d.busy_until
FROM internal.alert_deliveries d JOIN internal.alerts a ON a.id = d.alert_id
WHERE d.state = 'pending' ORDER BY d.id;
ALTER TABLE internal.alert_deliveries DROP COLUMN busy_until;

INSERT INTO internal.outbox (project_id, topic, queue_id, payload)
SELECT project_id, 'github', project_id, to_json(id) FROM internal.github_deliveries WHERE state = 'queued' ORDER BY id;
DROP INDEX internal.github_deliveries_id_idx;

-- A trigger adds the task, so that none is missed while web processes of the former release still receive deliveries.
CREATE FUNCTION internal.add_github_task() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO internal.outbox (project_id, topic, queue_id, payload)
  VALUES (NEW.project_id, 'github', NEW.project_id, to_json(NEW.id));
  RETURN NULL;
END $$;

CREATE TRIGGER add_github_task AFTER INSERT OR UPDATE OF state ON internal.github_deliveries
FOR EACH ROW WHEN (NEW.state = 'queued') EXECUTE FUNCTION internal.add_github_task();
