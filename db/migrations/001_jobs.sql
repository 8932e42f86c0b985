-- Devices, and the job queue. Times are milliseconds since 1970; JSON columns hold core's types.

CREATE TABLE devices (
  id      INTEGER PRIMARY KEY,
  host    TEXT NOT NULL,
  key     TEXT NOT NULL,
  name    TEXT NOT NULL,
  details TEXT NOT NULL, -- core::Device, as last seen
  UNIQUE (host, key)
) STRICT;

CREATE TABLE workers (
  id        TEXT PRIMARY KEY,
  name      TEXT NOT NULL,
  in_daemon INTEGER NOT NULL,
  state     TEXT NOT NULL,
  seen_at   INTEGER NOT NULL,
  details   TEXT NOT NULL -- core::Worker
) STRICT;

CREATE TABLE offers (
  worker_id    TEXT NOT NULL REFERENCES workers ON DELETE CASCADE,
  device_id    INTEGER NOT NULL REFERENCES devices,
  needs_driver INTEGER NOT NULL,
  PRIMARY KEY (worker_id, device_id)
) STRICT, WITHOUT ROWID;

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
  lease       TEXT,          -- the key of its last lease
  reported    INTEGER NOT NULL DEFAULT 0, -- that lease's report ended it
  origin      TEXT NOT NULL, -- core::Origin
  progress    TEXT,          -- core::Progress
  outcome     TEXT           -- core::Outcome, without its results
) STRICT;
CREATE INDEX jobs_by_project ON jobs (project_id);
CREATE INDEX jobs_by_state ON jobs (state);
CREATE INDEX jobs_by_project_and_state ON jobs (project_id, state);

-- Apart from `jobs`, because a request can be large and lists do not show it. Reports have none.
CREATE TABLE requests (
  job_id  INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
  outline TEXT,         -- of a large spec; it comes first, so that it is read without the spec
  spec    TEXT NOT NULL -- core::JobSpec
) STRICT;

-- The parts of a job with placement `each`. They share their parent's request.
CREATE TABLE children (
  job_id    INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
  parent_id INTEGER NOT NULL REFERENCES jobs,
  device_id INTEGER NOT NULL REFERENCES devices
) STRICT;
CREATE INDEX children_by_parent ON children (parent_id);

-- Jobs that the same devices can take share a lane, so that a worker looks at the head of each lane
-- rather than at every job.
CREATE TABLE lanes (
  id         INTEGER PRIMARY KEY,
  project_id INTEGER NOT NULL REFERENCES projects,
  pattern    TEXT NOT NULL,
  labels     TEXT NOT NULL, -- those that the worker must have
  drivers    TEXT NOT NULL, -- a list of names
  sticky     INTEGER NOT NULL,
  UNIQUE (project_id, pattern, labels, drivers, sticky)
) STRICT;

-- The device on which sticky lanes stay. Their drivers play no part, since builds are compared.
CREATE TABLE homes (
  project_id INTEGER NOT NULL REFERENCES projects,
  pattern    TEXT NOT NULL,
  labels     TEXT NOT NULL,
  device_id  INTEGER NOT NULL REFERENCES devices,
  trial_job  INTEGER, -- the first job there, until it has given results
  PRIMARY KEY (project_id, pattern, labels)
) STRICT;
CREATE INDEX homes_on_trial ON homes (trial_job) WHERE trial_job IS NOT NULL;

CREATE VIEW lanes_with_homes AS
  SELECT lanes.*, iif(sticky, device_id, NULL) AS home
  FROM lanes LEFT JOIN homes USING (project_id, pattern, labels);

-- Each device numbers the jobs that it starts; this is each project's last.
CREATE TABLE turns (
  device_id  INTEGER NOT NULL REFERENCES devices,
  project_id INTEGER NOT NULL REFERENCES projects,
  turn       INTEGER NOT NULL,
  PRIMARY KEY (device_id, project_id)
) STRICT, WITHOUT ROWID;

-- One row for each job that has not ended, but for parents.
CREATE TABLE queue (
  job_id     INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
  lane_id    INTEGER NOT NULL REFERENCES lanes,
  priority   INTEGER NOT NULL,
  expires_at INTEGER,
  worker_id  TEXT, -- the holder of its lease, which may outlast the row in `workers`
  losses     INTEGER NOT NULL DEFAULT 0 -- leases that ended with no word
) STRICT;
CREATE INDEX queue_order ON queue (lane_id, priority DESC, job_id) WHERE worker_id IS NULL;
CREATE INDEX queue_by_worker ON queue (worker_id) WHERE worker_id IS NOT NULL;
CREATE INDEX queue_by_expiry ON queue (expires_at) WHERE expires_at IS NOT NULL;

-- The results that have come so far, of a report that is too large for one request.
CREATE TABLE report_parts (
  job_id  INTEGER NOT NULL REFERENCES queue ON DELETE CASCADE,
  part    INTEGER NOT NULL,
  results TEXT NOT NULL, -- a list of core::Result
  PRIMARY KEY (job_id, part)
) STRICT;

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
