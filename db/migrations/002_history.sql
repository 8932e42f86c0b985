-- Projects, commits, series and results.
--
-- Results are kept by job, so storing a job appends. `points` repeats their numbers by series in
-- history's order, so a trend is one range scan.

CREATE TABLE projects (
  id             INTEGER PRIMARY KEY,
  name           TEXT NOT NULL UNIQUE,
  main_branch    TEXT NOT NULL DEFAULT 'main',
  ordering       TEXT, -- core::Ordering; NULL until the first commit
  repository_url TEXT NOT NULL DEFAULT ''
) STRICT;

-- History's order is (rank, id). The rank comes from the project's ordering.
CREATE TABLE commits (
  id         INTEGER PRIMARY KEY,
  project_id INTEGER NOT NULL REFERENCES projects,
  name       TEXT NOT NULL, -- the longest form of its id that was sent
  time       INTEGER,
  parent     TEXT,
  position   INTEGER,
  subject    TEXT,
  rank       INTEGER NOT NULL DEFAULT 0,
  on_main    INTEGER NOT NULL DEFAULT 0,
  UNIQUE (project_id, name)
) STRICT;
CREATE INDEX commits_by_parent ON commits (project_id, parent) WHERE parent IS NOT NULL;

-- Every branch that a commit was seen on. '' is the main branch, whatever its name.
CREATE TABLE branch_commits (
  project_id INTEGER NOT NULL REFERENCES projects,
  branch     TEXT NOT NULL,
  commit_id  INTEGER NOT NULL REFERENCES commits,
  PRIMARY KEY (project_id, branch, commit_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE series (
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  project_id INTEGER NOT NULL REFERENCES projects,
  device_id  INTEGER NOT NULL REFERENCES devices,
  variant    TEXT NOT NULL,
  benchmark  TEXT NOT NULL,
  params     TEXT NOT NULL, -- core::Params
  metric     TEXT NOT NULL,
  unit       TEXT NOT NULL,
  better     TEXT NOT NULL,
  measured   INTEGER NOT NULL DEFAULT 0, -- it has had a value, which fixes unit and direction
  size       INTEGER NOT NULL DEFAULT 0, -- the calibrated size that it last used
  UNIQUE (project_id, device_id, variant, benchmark, params, metric, unit, better)
) STRICT;
CREATE INDEX series_by_project ON series (project_id);
CREATE INDEX series_by_device ON series (device_id);
CREATE INDEX series_by_benchmark ON series (benchmark COLLATE NOCASE);

-- Long texts that many results share: drivers (core::Driver) and shader hashes.
CREATE TABLE texts (
  id   INTEGER PRIMARY KEY,
  text TEXT NOT NULL UNIQUE
) STRICT;

-- One row for each job that has results.
CREATE TABLE runs (
  job_id     INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
  project_id INTEGER NOT NULL REFERENCES projects,
  commit_id  INTEGER REFERENCES commits,
  driver_id  INTEGER REFERENCES texts,
  time       INTEGER NOT NULL,
  aside      INTEGER NOT NULL -- it does not stand for its commit, and is reached only by job
) STRICT;
CREATE INDEX runs_by_commit ON runs (commit_id) WHERE commit_id IS NOT NULL;
CREATE INDEX runs_by_project ON runs (project_id);

-- `series_id` and `shader_id` have no REFERENCES, which would cost two searches a row.
CREATE TABLE results (
  job_id     INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  series_id  INTEGER NOT NULL,
  ordinal    INTEGER NOT NULL, -- its place in the job
  status     TEXT NOT NULL,
  value      REAL,
  low        REAL,
  high       REAL,
  definition INTEGER NOT NULL,
  shader_id  INTEGER,
  verified   INTEGER NOT NULL,
  exact      INTEGER NOT NULL,
  size       INTEGER NOT NULL,
  clock_ns   REAL,
  rounds     BLOB NOT NULL, -- little-endian doubles
  reason     TEXT,
  warnings   TEXT, -- a JSON list
  side       TEXT, -- of a paired job
  adaptive   INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (job_id, series_id, ordinal)
) STRICT, WITHOUT ROWID;

-- Most of the bytes. Nothing depends on them, so old rows can be deleted by job.
CREATE TABLE samples (
  job_id  INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  ordinal INTEGER NOT NULL,
  ns      TEXT NOT NULL, -- a JSON list for each round
  PRIMARY KEY (job_id, ordinal)
) STRICT;

-- Every result that has a place in some trend. Jobs with no commit have `commit_id` 0, and are
-- ranked by time. A result that is not `ok` has no value.
CREATE VIEW placed_results AS
SELECT series_id,
       commits.id IS NOT NULL AS by_commit,
       coalesce(commits.rank, runs.time) AS rank,
       coalesce(commits.id, 0) AS commit_id,
       runs.job_id, value, low, high,
       length(rounds) / 8 AS rounds,
       definition, shader_id, driver_id, adaptive, exact,
       coalesce(commits.on_main, 1) AS on_main
FROM runs
LEFT JOIN commits ON commits.id = runs.commit_id
CROSS JOIN results ON results.job_id = runs.job_id
WHERE NOT aside AND (value IS NOT NULL OR status <> 'ok');

-- The main trends are the rows of `placed_results` that are `on_main`. Those of a job are either in
-- `points` or in `loose_results`; see db/points.hpp.
CREATE TABLE points (
  id        INTEGER PRIMARY KEY,
  series_id INTEGER NOT NULL,
  by_commit INTEGER NOT NULL,
  rank      INTEGER NOT NULL, -- these three are its first point's
  commit_id INTEGER NOT NULL,
  job_id    INTEGER NOT NULL,
  block     BLOB NOT NULL,    -- db::StoredPoint after db::StoredPoint, in order
  UNIQUE (series_id, by_commit, rank, commit_id, job_id)
) STRICT;

CREATE TABLE loose_jobs (
  job_id     INTEGER PRIMARY KEY REFERENCES runs,
  project_id INTEGER NOT NULL,
  device_id  INTEGER NOT NULL,
  rank       INTEGER NOT NULL,
  commit_id  INTEGER NOT NULL,
  driver_id  INTEGER,
  size       INTEGER NOT NULL -- how many results it has
) STRICT;
CREATE INDEX loose_jobs_by_device ON loose_jobs (project_id, device_id);

CREATE VIEW loose_results AS
SELECT project_id, device_id, series_id, rank, commit_id, job_id, value, low, high,
       length(rounds) / 8 AS rounds, definition, shader_id, driver_id, adaptive, exact
FROM loose_jobs CROSS JOIN results USING (job_id)
WHERE value IS NOT NULL OR status <> 'ok';
