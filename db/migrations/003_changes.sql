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

-- A change that later results take away stays as a row that is not `live`. If it comes back, it has
-- its id and its review again, and is not announced twice. Commits and jobs have no REFERENCES,
-- because such a row outlives them.
CREATE TABLE changes (
  id              INTEGER PRIMARY KEY AUTOINCREMENT,
  series_id       INTEGER NOT NULL REFERENCES series,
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
CREATE INDEX changes_listed
  ON changes (project_id, by_commit, rank, place, verdict, state, harm DESC, id, series_id)
  WHERE live;
CREATE INDEX changes_due ON changes (project_id) WHERE news = 'due';

-- How many live changes each place has. One commit can move every series of a farm, and a list
-- reads only the few that it shows.
CREATE TABLE change_counts (
  project_id INTEGER NOT NULL,
  by_commit  INTEGER NOT NULL,
  rank       INTEGER NOT NULL,
  place      INTEGER NOT NULL,
  verdict    TEXT NOT NULL,
  state      TEXT NOT NULL,
  changes    INTEGER NOT NULL,
  PRIMARY KEY (project_id, by_commit, rank, place, verdict, state)
) STRICT, WITHOUT ROWID;
CREATE INDEX change_counts_by_state
  ON change_counts (state, project_id, by_commit, rank, place, verdict, changes);
CREATE INDEX change_counts_empty ON change_counts (changes) WHERE changes = 0;

CREATE TRIGGER count_new_change AFTER INSERT ON changes WHEN new.live BEGIN
  INSERT INTO change_counts
  VALUES (new.project_id, new.by_commit, new.rank, new.place, new.verdict, new.state, 1)
  ON CONFLICT DO UPDATE SET changes = changes + 1;
END;
CREATE TRIGGER count_revised_change AFTER UPDATE ON changes
WHEN (new.by_commit, new.rank, new.place, new.verdict, new.state, new.live)
  <> (old.by_commit, old.rank, old.place, old.verdict, old.state, old.live)
BEGIN
  INSERT INTO change_counts
  VALUES (new.project_id, new.by_commit, new.rank, new.place, new.verdict, new.state, new.live),
         (old.project_id, old.by_commit, old.rank, old.place, old.verdict, old.state, -old.live)
  ON CONFLICT DO UPDATE SET changes = changes + excluded.changes;
  DELETE FROM change_counts WHERE changes = 0;
END;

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
