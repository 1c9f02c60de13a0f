-- A token is 256 random bits, so a plain SHA-256 of it is safe to keep.
CREATE TABLE internal.api_tokens (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name text NOT NULL,
  hash text NOT NULL UNIQUE,
  scopes text[] NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now(),
  last_used_at timestamptz
);

CREATE TABLE release_commits (
  release_id bigint NOT NULL REFERENCES releases ON DELETE CASCADE,
  position integer NOT NULL,
  commit_id text NOT NULL,
  repository text,
  message text,
  author_name text,
  author_email text,
  committed_at timestamptz NOT NULL,
  PRIMARY KEY (release_id, position)
);

-- A commit resolves an issue once, however many releases it is sent with.
CREATE TABLE internal.commit_fixes (
  project_id bigint NOT NULL REFERENCES projects ON DELETE CASCADE,
  commit_id text NOT NULL,
  short_id text NOT NULL,
  PRIMARY KEY (project_id, commit_id, short_id)
);

CREATE SEQUENCE internal.deploy_ids;

CREATE TABLE deploys (
  id bigint NOT NULL,
  release_id bigint NOT NULL REFERENCES releases ON DELETE CASCADE,
  environment text NOT NULL,
  name text,
  url text,
  started_at timestamptz,
  finished_at timestamptz NOT NULL,
  PRIMARY KEY (release_id, id)
);

-- Pieces of uploads that wait to be assembled, by whichever web process is asked.
CREATE TABLE internal.bundle_chunks (
  sha1 text PRIMARY KEY,
  size integer NOT NULL,
  blob_key text NOT NULL,
  uploaded_at timestamptz NOT NULL DEFAULT now()
);

-- One upload of scripts and source maps. Release and dist are empty where it named none.
CREATE TABLE internal.bundles (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  project_id bigint NOT NULL REFERENCES projects ON DELETE CASCADE,
  release text NOT NULL,
  dist text NOT NULL,
  checksum text NOT NULL,
  uploaded_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  used_at timestamptz,
  UNIQUE (project_id, release, dist, checksum)
) WITH (fillfactor = 70);

-- A bundle's files are compressed one by one and packed into blobs of a few megabytes,
-- so that reading one map never means fetching the whole bundle.
CREATE TABLE internal.bundle_packs (
  blob_key text PRIMARY KEY,
  bundle_id bigint NOT NULL REFERENCES internal.bundles ON DELETE CASCADE,
  size integer NOT NULL
);
CREATE INDEX ON internal.bundle_packs (bundle_id);

CREATE TABLE internal.bundle_files (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  bundle_id bigint NOT NULL REFERENCES internal.bundles ON DELETE CASCADE,
  -- The bundle's, repeated for the index: every release has the same URLs.
  release text NOT NULL,
  url text NOT NULL,
  debug_id text,
  is_map boolean NOT NULL,
  -- For a script, the names that its map may have been uploaded under.
  map_urls text[] NOT NULL,
  headers jsonb NOT NULL,
  size integer NOT NULL,
  sha1 text NOT NULL,
  pack_key text NOT NULL,
  pack_start integer NOT NULL,
  pack_end integer NOT NULL
);
CREATE INDEX ON internal.bundle_files (bundle_id);
CREATE INDEX ON internal.bundle_files (debug_id) WHERE debug_id IS NOT NULL;
CREATE INDEX ON internal.bundle_files (release, url);

CREATE TRIGGER trash_blob AFTER DELETE ON internal.bundle_chunks FOR EACH ROW EXECUTE FUNCTION internal.trash_blob();
CREATE TRIGGER trash_blob AFTER DELETE ON internal.bundle_packs FOR EACH ROW EXECUTE FUNCTION internal.trash_blob();

COMMENT ON TABLE release_commits IS 'The commits that were sent with a release.';
COMMENT ON COLUMN release_commits.position IS '0 for the newest commit of the release.';
COMMENT ON COLUMN release_commits.commit_id IS 'The commit''s hash.';
COMMENT ON COLUMN release_commits.committed_at IS 'The commit''s own time, or else when it was sent.';
COMMENT ON TABLE deploys IS 'When a release went to an environment.';
COMMENT ON COLUMN deploys.id IS 'A deploy of several projects has one id, and a row for the release of each.';
