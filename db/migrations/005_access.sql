-- A secret is 256 random bits, so a plain hash keeps it as safe as a slow one would.
-- Ids are never used again: idempotency keys are filed under them.
CREATE TABLE tokens (
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  name       TEXT NOT NULL,
  scopes     TEXT NOT NULL, -- a list of core::Scope
  created_at INTEGER NOT NULL,
  revoked_at INTEGER,
  hash       TEXT NOT NULL UNIQUE -- SHA-256 of the secret
) STRICT;
CREATE UNIQUE INDEX tokens_by_name ON tokens (name) WHERE revoked_at IS NULL;
