-- Devices, and the job queue. Times are milliseconds since 1970; JSON columns hold core's types.

CREATE TABLE devices (
  id      INTEGER PRIMARY KEY,
  host    TEXT NOT NULL,
  key     TEXT NOT NULL,
  name    TEXT NOT NULL,
  details TEXT NOT NULL, -- core::Device, as last seen
  UNIQUE (host, key)
) STRICT;

-- Ids are never used again: clients keep them.
CREATE TABLE jobs (
  id          INTEGER PRIMARY KEY AUTOINCREMENT,
  project_id  INTEGER NOT NULL REFERENCES projects,
  state       TEXT NOT NULL,
  created_at  INTEGER NOT NULL,
  started_at  INTEGER,
  finished_at INTEGER,
  attempts    INTEGER NOT NULL DEFAULT 0,
  device_id   INTEGER REFERENCES devices,
  origin      TEXT NOT NULL, -- core::Origin
  progress    TEXT,          -- core::Progress
  outcome     TEXT           -- core::Outcome, without its results
) STRICT;
CREATE INDEX jobs_by_project ON jobs (project_id);
CREATE INDEX jobs_by_state ON jobs (state);
CREATE INDEX jobs_by_project_and_state ON jobs (project_id, state);

-- Apart from `jobs`, because a request can be large and lists do not show it. Reports have none.
CREATE TABLE requests (
  job_id INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
  spec   TEXT NOT NULL -- core::JobSpec
) STRICT;

-- Jobs that the same devices can take share a lane, so that a worker looks at the head of each lane
-- rather than at every job. A sticky lane belongs to the device that first ran one of its jobs.
CREATE TABLE lanes (
  id         INTEGER PRIMARY KEY,
  project_id INTEGER NOT NULL REFERENCES projects,
  pattern    TEXT NOT NULL,
  placement  TEXT NOT NULL,
  device_id  INTEGER REFERENCES devices,
  UNIQUE (project_id, pattern, placement)
) STRICT;

-- One row for each job that has not ended.
CREATE TABLE queue (
  job_id   INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
  lane_id  INTEGER NOT NULL REFERENCES lanes,
  priority INTEGER NOT NULL,
  leased   INTEGER NOT NULL DEFAULT 0,
  crashes  INTEGER NOT NULL DEFAULT 0 -- attempts that ended with no report
) STRICT;
CREATE INDEX queue_order ON queue (lane_id, priority DESC, job_id) WHERE NOT leased;

-- Every submission checks the length, and count(*) would read the whole queue.
CREATE TABLE queue_length (jobs INTEGER NOT NULL) STRICT;
INSERT INTO queue_length VALUES (0);
CREATE TRIGGER queue_grows AFTER INSERT ON queue BEGIN
  UPDATE queue_length SET jobs = jobs + 1;
END;
CREATE TRIGGER queue_shrinks AFTER DELETE ON queue BEGIN
  UPDATE queue_length SET jobs = jobs - 1;
END;

-- The first answer to each POST that had an Idempotency-Key.
CREATE TABLE answers (
  key         TEXT PRIMARY KEY,
  fingerprint TEXT NOT NULL,
  status      INTEGER NOT NULL,
  location    TEXT NOT NULL,
  body        TEXT NOT NULL,
  created_at  INTEGER NOT NULL
) STRICT;
CREATE INDEX answers_by_age ON answers (created_at);
