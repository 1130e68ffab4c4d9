-- An import's rows are staged in chunks, and one change of its status accepts them all.
-- created_at is business time, and staged_at real time, both in Unix microseconds.
CREATE TABLE imports (
  id         {{key 40}} NOT NULL PRIMARY KEY,
  kind       {{key 16}} NOT NULL,
  status     {{key 16}} NOT NULL,
  result     {{blob}} NOT NULL,
  items      INTEGER NOT NULL,
  done       INTEGER NOT NULL,
  overtaken  INTEGER NOT NULL,
  created_by {{string 320}} NOT NULL,
  created_at BIGINT NOT NULL,
  staged_at  BIGINT NOT NULL
) {{table}};
CREATE INDEX imports_by_status ON imports (status);

-- A chunk is deleted by the commit that brings it into the books.
CREATE TABLE import_chunks (
  import_id {{key 40}} NOT NULL,
  number    INTEGER NOT NULL,
  items     {{blob}} NOT NULL,
  PRIMARY KEY (import_id, number)
) {{table}};

-- What each imported plan's rows were, so that the same rows are known again whatever became of the plan.
CREATE TABLE imported_plans (
  external_id {{key 255}} NOT NULL PRIMARY KEY,
  fingerprint {{key 32}} NOT NULL
) {{clustered}};
