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
