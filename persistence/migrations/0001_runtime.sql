-- The actor runtime's tables. An actor is written kind/group/id, and an instant in Unix microseconds.

-- One row. It keeps the paused flag for partitions that do not exist yet.
CREATE TABLE runtime_cluster (
  id     INTEGER NOT NULL PRIMARY KEY,
  paused BOOLEAN NOT NULL
) {{clustered}};

CREATE TABLE runtime_nodes (
  name       {{key 64}} NOT NULL PRIMARY KEY,
  expires_at BIGINT NOT NULL
) {{clustered}};

CREATE TABLE runtime_partitions (
  part       INTEGER NOT NULL PRIMARY KEY,
  owner      {{key 64}} NOT NULL,
  epoch      BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  paused     BOOLEAN NOT NULL,
  commits    BIGINT NOT NULL
) {{clustered}};

CREATE TABLE runtime_journal (
  actor          {{key 224}} NOT NULL,
  position       BIGINT NOT NULL,
  version        INTEGER NOT NULL,
  epoch          BIGINT NOT NULL,
  turned_at      BIGINT NOT NULL,
  message_id     {{key 191}} NOT NULL,
  message        {{key 64}} NOT NULL,
  correlation_id {{key 191}} NOT NULL,
  delta          {{blob}},
  PRIMARY KEY (actor, position)
) {{clustered}};
CREATE INDEX runtime_journal_by_age ON runtime_journal (turned_at);

CREATE TABLE runtime_snapshots (
  actor    {{key 224}} NOT NULL PRIMARY KEY,
  position BIGINT NOT NULL,
  version  INTEGER NOT NULL,
  data     {{blob}}
) {{table}};

CREATE TABLE runtime_inbox (
  seq        {{serial}},
  part       INTEGER NOT NULL,
  actor      {{key 224}} NOT NULL,
  message_id {{key 191}} NOT NULL,
  message    {{key 64}} NOT NULL,
  payload    {{blob}},
  header     {{blob}},
  UNIQUE (actor, message_id)
) {{table}};

CREATE TABLE runtime_answers (
  message_id {{key 191}} NOT NULL PRIMARY KEY,
  expires_at BIGINT NOT NULL,
  payload    {{blob}}
) {{table}};
CREATE INDEX runtime_answers_by_age ON runtime_answers (expires_at);

-- Timers and the outbox are written all the time and read only on a takeover, so they have no other index.
CREATE TABLE runtime_timers (
  timer    {{key 320}} NOT NULL PRIMARY KEY, -- kind/group/id/name
  part     INTEGER NOT NULL,
  fires_at BIGINT NOT NULL,
  message  {{key 64}} NOT NULL,
  payload  {{blob}},
  header   {{blob}}
) {{clustered}};

CREATE TABLE runtime_outbox (
  id          {{if .SQLite}}INTEGER{{else}}BIGINT{{end}} NOT NULL PRIMARY KEY,
  part        INTEGER NOT NULL,
  actor       {{key 224}} NOT NULL,
  request_key {{key 191}} NOT NULL,
  request     {{key 64}} NOT NULL,
  payload     {{blob}},
  header      {{blob}}
) {{table}};

CREATE TABLE runtime_dead_letters (
  seq        {{serial}},
  part       INTEGER NOT NULL,
  actor      {{key 224}} NOT NULL,
  message_id {{key 191}} NOT NULL,
  message    {{key 64}} NOT NULL,
  payload    {{blob}},
  header     {{blob}},
  reason     {{text}} NOT NULL,
  failed_at  BIGINT NOT NULL
) {{table}};
CREATE INDEX runtime_dead_letters_by_age ON runtime_dead_letters (failed_at);
