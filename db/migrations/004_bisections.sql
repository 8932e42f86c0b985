-- Bisections. The search keeps no state of its own: `status` follows from the observations.

CREATE TABLE bisections (
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  project_id INTEGER NOT NULL REFERENCES projects,
  state      TEXT NOT NULL,
  status     TEXT NOT NULL, -- core::Bisection, without its observations
  -- What all values must share, fixed by the first that has it. See db/bisection_jobs.hpp.
  scale      TEXT,
  source     TEXT
) STRICT;
CREATE INDEX bisections_by_project ON bisections (project_id);

-- One row and not one a commit, so that 100,000 commits do not hold up the writer.
CREATE TABLE bisection_commits (
  bisection_id INTEGER PRIMARY KEY REFERENCES bisections ON DELETE CASCADE,
  names        TEXT NOT NULL -- one a line, oldest first
) STRICT;

-- `place` and `same_as` count lines of `names`, from 0. With no value and no `same_as`, a skip.
CREATE TABLE observations (
  bisection_id INTEGER NOT NULL REFERENCES bisections ON DELETE CASCADE,
  ordinal      INTEGER NOT NULL,
  place        INTEGER NOT NULL,
  value        REAL,
  same_as      INTEGER,
  job_id       INTEGER, -- the value outlives its job
  details      TEXT NOT NULL, -- core::RecordedObservation
  PRIMARY KEY (bisection_id, ordinal)
) STRICT;
