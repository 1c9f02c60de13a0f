CREATE TABLE internal.users (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  email text NOT NULL UNIQUE,
  role text NOT NULL CHECK (role IN ('admin', 'member')),
  -- Argon2id, in the PHC string format.
  password_hash text NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now(),
  last_login_at timestamptz
);

CREATE TABLE internal.sessions (
  token_hash bytea PRIMARY KEY,
  user_id bigint NOT NULL REFERENCES internal.users ON DELETE CASCADE,
  expires_at timestamptz NOT NULL
);
CREATE INDEX ON internal.sessions (user_id);

-- Each start without a user prints a link of its own. The first user ends them all.
CREATE TABLE internal.first_run_links (
  token_hash bytea PRIMARY KEY
);

-- Passwords tried within a window, by whom and for whom. The bucket is hashed: people type passwords as emails.
CREATE TABLE internal.login_attempts (
  bucket_hash bytea PRIMARY KEY,
  attempts integer NOT NULL,
  expires_at timestamptz NOT NULL
);
CREATE INDEX ON internal.login_attempts (expires_at);
