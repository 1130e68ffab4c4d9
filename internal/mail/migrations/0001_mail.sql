-- Instants are Unix microseconds of business time, and 0 is none.

-- One row. The feed is read up to position. scan_at is the next search for debits to remind of.
-- While the server is failing, nothing is done before retry_at.
CREATE TABLE mail_state (
  id            INTEGER NOT NULL PRIMARY KEY,
  position      BIGINT NOT NULL,
  scan_at       BIGINT NOT NULL,
  failing_since BIGINT NOT NULL,
  retry_at      BIGINT NOT NULL
) {{clustered}};

-- A row says what to write about, and holds no address or text: those are read when it is sent.
-- send_at is 0 once it is done with. The row stays until it expires, to keep out its repeats.
CREATE TABLE mail_queue (
  id             {{key 128}} NOT NULL PRIMARY KEY,
  kind           {{key 16}} NOT NULL,
  payer_id       {{key 40}} NOT NULL,
  plan_id        {{key 40}} NOT NULL,
  schedule_id    {{key 40}} NOT NULL,
  installment_id {{key 40}} NOT NULL,
  detail         {{text}} NOT NULL,
  sequence       BIGINT NOT NULL,
  send_at        BIGINT NOT NULL,
  expires_at     BIGINT NOT NULL
) {{clustered}};
CREATE INDEX mail_queue_by_time ON mail_queue (send_at, expires_at);
