-- Change points and alerts.

-- What has happened to `points` since change detection last looked. Storing a job adds one row
-- here, however many results it has. Ids are never used again: they mark how far a pass has read.
CREATE TABLE edits (
  id        INTEGER PRIMARY KEY AUTOINCREMENT,
  job_id    INTEGER, -- every series of this job gained a point; or else
  series_id INTEGER, -- this series lost one
  by_commit INTEGER,
  rank      INTEGER  -- NULL for the whole series
) STRICT;

CREATE TRIGGER note_forgotten_points BEFORE DELETE ON runs BEGIN
  INSERT INTO edits (series_id, by_commit, rank)
  SELECT series_id, by_commit, rank FROM placed_results WHERE job_id = old.job_id AND on_main;
END;

-- A change that later results take away stays as a row that is not `live`. If it comes back, it has
-- its id and its review again, and is not announced twice. Commits and jobs have no REFERENCES,
-- because such a row outlives them.
CREATE TABLE changes (
  id              INTEGER PRIMARY KEY AUTOINCREMENT,
  series_id       INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
  project_id      INTEGER NOT NULL,
  by_commit       INTEGER NOT NULL,
  rank            INTEGER NOT NULL,
  place           INTEGER NOT NULL, -- the commit's id, or the job's where there is none
  previous_place  INTEGER NOT NULL,
  surely_before   INTEGER NOT NULL, -- places too
  surely_after    INTEGER NOT NULL,
  job_id          INTEGER NOT NULL,
  previous_job_id INTEGER NOT NULL,
  before          REAL NOT NULL,
  after           REAL,             -- NULL when the benchmark stopped being `ok`
  change          REAL,
  low             REAL,
  high            REAL,
  verdict         TEXT NOT NULL,
  harm            REAL NOT NULL,    -- sorts the changes of a commit, highest first
  news            TEXT NOT NULL,    -- db::News
  live            INTEGER NOT NULL,
  state           TEXT NOT NULL DEFAULT 'open', -- core::ReviewState
  note            TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX changes_by_series ON changes (series_id, by_commit, rank, place);
CREATE INDEX changes_breaks ON changes (series_id) WHERE after IS NULL AND live;
-- One for each way to filter, so that a page costs what is on it.
CREATE INDEX changes_listed ON changes (project_id, by_commit, rank, place) WHERE live;
CREATE INDEX changes_by_verdict ON changes (verdict, project_id, by_commit, rank, place) WHERE live;
CREATE INDEX changes_by_state ON changes (state, project_id, by_commit, rank, place) WHERE live;
CREATE INDEX changes_by_both ON changes (state, verdict, project_id, by_commit, rank, place)
  WHERE live;
CREATE INDEX changes_due ON changes (project_id) WHERE news = 'due';

-- Jobs that were queued to confirm a large step at the newest commit.
CREATE TABLE confirmations (
  job_id      INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
  original_id INTEGER NOT NULL UNIQUE
) STRICT;

-- By the time that it runs, the machine may have the next commit's driver.
CREATE TRIGGER confirm_on_the_same_driver AFTER INSERT ON runs
WHEN EXISTS (SELECT 1 FROM confirmations JOIN runs AS original ON original.job_id = original_id
             WHERE confirmations.job_id = new.job_id AND original.driver_id IS NOT new.driver_id)
BEGIN
  UPDATE runs SET aside = 1 WHERE job_id = new.job_id;
END;

-- The outbox: alerts that the webhook has not yet accepted.
CREATE TABLE alerts (
  id    INTEGER PRIMARY KEY AUTOINCREMENT,
  time  INTEGER NOT NULL,
  alert TEXT NOT NULL -- core::Alert
) STRICT;

-- Whether the daemon has a webhook. Its address is a secret, and is not stored.
CREATE TABLE alerting (enabled INTEGER NOT NULL) STRICT;
INSERT INTO alerting VALUES (0);
