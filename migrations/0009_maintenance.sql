-- Issues that lost events to a cleanup which has not yet got to their counters. An interrupted one resumes from here.
CREATE TABLE internal.thinned_issues (
  issue_id bigint PRIMARY KEY,
  project_id bigint NOT NULL REFERENCES projects ON DELETE CASCADE,
  cutoff timestamptz NOT NULL
);
