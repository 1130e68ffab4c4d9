-- Instants are Unix microseconds, and dates are day numbers. A row's position is its actor's:
-- it is 1 when the row is inserted, and only the actor changes the row after that.

CREATE TABLE settings (
  name  {{key 64}} NOT NULL PRIMARY KEY,
  value {{key 255}} NOT NULL
) {{clustered}};

-- Every charge that a gateway made before its watermark is in this database.
CREATE TABLE watermarks (
  gateway   {{key 64}} NOT NULL PRIMARY KEY,
  listed_at BIGINT NOT NULL
) {{clustered}};

CREATE TABLE payers (
  id          {{key 40}} NOT NULL PRIMARY KEY,
  position    BIGINT NOT NULL,
  external_id {{key 255}} NOT NULL,
  name        {{string 255}} NOT NULL,
  email       {{string 255}} NOT NULL,
  erased_at   BIGINT NOT NULL,
  strays      {{text}} NOT NULL,
  open_strays INTEGER NOT NULL,
  created_at  BIGINT NOT NULL
) {{clustered}};
CREATE INDEX payers_with_strays ON payers (open_strays){{if .SQLite}} WHERE open_strays > 0{{end}};

CREATE TABLE payment_methods (
  id            {{key 40}} NOT NULL PRIMARY KEY,
  position      BIGINT NOT NULL,
  payer_id      {{key 40}} NOT NULL,
  gateway       {{key 64}} NOT NULL,
  token         {{key 255}} NOT NULL,
  kind          {{key 16}} NOT NULL,
  mandate       {{key 255}} NOT NULL,
  blocked_at    BIGINT NOT NULL,
  blocked_code  {{key 255}} NOT NULL,
  blocked_class {{key 16}} NOT NULL,
  retries       {{text}} NOT NULL,
  created_at    BIGINT NOT NULL
) {{clustered}};
CREATE INDEX payment_methods_by_payer ON payment_methods (payer_id);
CREATE INDEX payment_methods_blocked ON payment_methods (blocked_at){{if .SQLite}} WHERE blocked_at > 0{{end}};

-- The status is active, paused or cancelled. Whether a plan is completed follows from its installments.
CREATE TABLE plans (
  id           {{key 40}} NOT NULL PRIMARY KEY,
  position     BIGINT NOT NULL,
  revision     BIGINT NOT NULL,
  external_id  {{key 255}},
  payer_id     {{key 40}} NOT NULL,
  method_id    {{key 40}} NOT NULL,
  schedule_id  {{key 40}},
  currency     {{key 3}} NOT NULL,
  total        BIGINT NOT NULL,
  installments INTEGER NOT NULL,
  status       {{key 16}} NOT NULL,
  terms        {{text}} NOT NULL,
  details      {{text}} NOT NULL,
  created_at   BIGINT NOT NULL
) {{clustered}};
CREATE UNIQUE INDEX plans_by_external_id ON plans (external_id){{if .SQLite}} WHERE external_id IS NOT NULL{{end}};
CREATE INDEX plans_by_payer ON plans (payer_id);
CREATE INDEX plans_by_schedule ON plans (schedule_id){{if .SQLite}} WHERE schedule_id IS NOT NULL{{end}};

-- wake_at is when the installment next needs a gateway, and NULL when it waits for nothing.
-- wake_balance is the balance meanwhile, and otherwise 0. With it the index of wakes serves monitors and
-- forecasts by itself, and a payment does not change that index.
-- attention is true while it is flagged or overpaid.
CREATE TABLE installments (
  id             {{key 40}} NOT NULL PRIMARY KEY,
  position       BIGINT NOT NULL,
  revision       BIGINT NOT NULL,
  plan_id        {{key 40}} NOT NULL,
  payer_id       {{key 40}} NOT NULL,
  number         INTEGER NOT NULL,
  currency       {{key 3}} NOT NULL,
  gateway        {{key 64}} NOT NULL,
  principal      BIGINT NOT NULL,
  interest       BIGINT NOT NULL,
  balance        BIGINT NOT NULL CHECK (balance >= 0),
  overpaid       BIGINT NOT NULL CHECK (overpaid >= 0),
  entries        INTEGER NOT NULL,
  owed_since     INTEGER NOT NULL,
  due_date       INTEGER NOT NULL,
  collect_at     BIGINT NOT NULL,
  try_at         BIGINT NOT NULL,
  status         {{key 16}} NOT NULL,
  stop           {{key 32}} NOT NULL,
  flag           {{key 32}} NOT NULL,
  attention      BOOLEAN NOT NULL,
  attempts       INTEGER NOT NULL,
  calling        BOOLEAN NOT NULL,
  details        {{text}} NOT NULL,
  part           INTEGER NOT NULL,
  wake_gateway   {{key 64}} NOT NULL,
  wake_follow_up BOOLEAN NOT NULL,
  wake_at        BIGINT,
  wake_balance   BIGINT NOT NULL,
  created_at     BIGINT NOT NULL,
  face_value     BIGINT GENERATED ALWAYS AS (principal + interest) {{if .SQLite}}VIRTUAL{{else}}STORED{{end}}
) {{clustered}};
CREATE INDEX installments_by_wake ON installments (part, wake_gateway, wake_follow_up, wake_at, id, payer_id, currency, wake_balance){{if .SQLite}} WHERE wake_at IS NOT NULL{{end}};
CREATE INDEX installments_by_status ON installments (status);
CREATE INDEX installments_by_plan ON installments (plan_id);
CREATE INDEX installments_by_due_date ON installments (due_date);
CREATE INDEX installments_by_collection ON installments (collect_at);
CREATE INDEX installments_by_face_value ON installments (face_value, currency, due_date);
CREATE INDEX installments_needing_attention ON installments (attention){{if .SQLite}} WHERE attention = 1{{end}};

-- place counts an installment's attempts from 1. It differs from the number in the key only when
-- charges were adopted. request is exactly what was sent.
CREATE TABLE attempts (
  installment_id {{key 40}} NOT NULL,
  place          INTEGER NOT NULL,
  request        {{text}} NOT NULL,
  amount         BIGINT NOT NULL,
  method_id      {{key 40}} NOT NULL,
  gateway        {{key 64}} NOT NULL,
  status         {{key 16}} NOT NULL,
  charge_id      {{key 255}} NOT NULL,
  decline_code   {{key 255}} NOT NULL,
  sent           BOOLEAN NOT NULL,
  started_at     BIGINT NOT NULL,
  finished_at    BIGINT NOT NULL,
  details        {{text}} NOT NULL,
  PRIMARY KEY (installment_id, place)
) {{clustered}};
{{if .SQLite}}
CREATE INDEX attempts_by_start ON attempts (started_at);
CREATE INDEX attempts_declined ON attempts (started_at, decline_code) WHERE decline_code <> '';
{{else}}
CREATE INDEX attempts_by_start ON attempts (started_at, decline_code);
{{end}}

-- Append-only. A balance is the sum of owed, and what is overpaid the sum of overpaid.
CREATE TABLE ledger (
  installment_id {{key 40}} NOT NULL,
  sequence       INTEGER NOT NULL,
  kind           {{key 16}} NOT NULL,
  currency       {{key 3}} NOT NULL,
  owed           BIGINT NOT NULL,
  overpaid       BIGINT NOT NULL,
  cash           BIGINT NOT NULL,
  date           INTEGER NOT NULL,
  due_date       INTEGER NOT NULL,
  recorded_at    BIGINT NOT NULL,
  reference      {{key 255}} NOT NULL,
  PRIMARY KEY (installment_id, sequence)
) {{clustered}};
CREATE INDEX ledger_by_reference ON ledger (reference){{if .SQLite}} WHERE reference <> ''{{end}};

-- thread is the plan that an event is about, or else its subject.
CREATE TABLE events (
  id       {{serial}},
  type     {{key 40}} NOT NULL,
  at       BIGINT NOT NULL,
  payer_id {{key 40}} NOT NULL,
  thread   {{key 40}} NOT NULL,
  subject  {{key 40}} NOT NULL,
  amount   BIGINT NOT NULL,
  currency {{key 3}} NOT NULL,
  detail   {{text}} NOT NULL
) {{table}};
CREATE INDEX events_by_thread ON events (thread);

CREATE TABLE schedules (
  id          {{key 40}} NOT NULL PRIMARY KEY,
  position    BIGINT NOT NULL,
  revision    BIGINT NOT NULL,
  external_id {{key 255}},
  payer_id    {{key 40}} NOT NULL,
  method_id   {{key 40}} NOT NULL,
  amount      BIGINT NOT NULL,
  currency    {{key 3}} NOT NULL,
  status      {{key 16}} NOT NULL,
  next_at     BIGINT NOT NULL,
  details     {{text}} NOT NULL,
  created_at  BIGINT NOT NULL
) {{clustered}};
CREATE UNIQUE INDEX schedules_by_external_id ON schedules (external_id){{if .SQLite}} WHERE external_id IS NOT NULL{{end}};
CREATE INDEX schedules_by_payer ON schedules (payer_id);

-- A status's count is the sum over the shards, which keep writers from queueing on one row.
CREATE TABLE status_counts (
  shard  INTEGER NOT NULL,
  status {{key 16}} NOT NULL,
  total  BIGINT NOT NULL,
  PRIMARY KEY (shard, status)
) {{clustered}};

-- The first answer to each idempotency key. created_at is real time. payer_id is set where the
-- answer holds a payer's personal details.
CREATE TABLE receipts (
  key_hash     {{key 64}} NOT NULL PRIMARY KEY,
  request_hash {{key 64}} NOT NULL,
  answer       {{blob}} NOT NULL,
  payer_id     {{key 40}},
  created_at   BIGINT NOT NULL
) {{table}};
CREATE INDEX receipts_by_age ON receipts (created_at);
CREATE INDEX receipts_by_payer ON receipts (payer_id){{if .SQLite}} WHERE payer_id IS NOT NULL{{end}};

-- The ledger's sums, kept in the commit that appends to it, so that a report reads days and not entries.
-- Money in and money out have rows of their own: a row only grows, and cannot come back from an overflow.
CREATE TABLE ledger_totals (
  date      INTEGER NOT NULL,
  currency  {{key 3}} NOT NULL,
  kind      {{key 16}} NOT NULL,
  due_date  INTEGER NOT NULL,
  lowers    BOOLEAN NOT NULL,
  elsewhere BOOLEAN NOT NULL,
  shard     INTEGER NOT NULL,
  entries   BIGINT NOT NULL,
  owed      {{if .MySQL}}DECIMAL(38){{else}}BIGINT{{end}} NOT NULL,
  overpaid  {{if .MySQL}}DECIMAL(38){{else}}BIGINT{{end}} NOT NULL,
  cash      {{if .MySQL}}DECIMAL(38){{else}}BIGINT{{end}} NOT NULL,
  PRIMARY KEY (date, currency, kind, due_date, lowers, elsewhere, shard)
) {{clustered}};

-- One row. Whoever appends to the ledger holds it shared, and whoever closes a month holds it alone.
CREATE TABLE ledger_lock (
  id             INTEGER NOT NULL PRIMARY KEY,
  closed_through INTEGER NOT NULL
) {{clustered}};
INSERT {{if .MySQL}}IGNORE{{else}}OR IGNORE{{end}} INTO ledger_lock (id, closed_through) VALUES (1, 0);

-- entries is how many the ledger had up to that day, and so has for ever.
CREATE TABLE closings (
  through   INTEGER NOT NULL PRIMARY KEY,
  entries   BIGINT NOT NULL,
  closed_at BIGINT NOT NULL,
  closed_by {{string 320}} NOT NULL
) {{clustered}};

-- References that the ledger does not hold, in lower case: a cheque's number, or a charge that brought no money.
CREATE TABLE mentions (
  reference {{key 255}} NOT NULL,
  subject   {{key 40}} NOT NULL,
  PRIMARY KEY (reference, subject)
) {{clustered}};

CREATE TABLE notes (
  id       {{serial}},
  subject  {{key 400}} NOT NULL,
  payer_id {{key 40}} NOT NULL,
  at       BIGINT NOT NULL,
  who      {{string 320}} NOT NULL,
  text     {{text}} NOT NULL
) {{table}};
CREATE INDEX notes_by_subject ON notes (subject);
CREATE INDEX notes_by_payer ON notes (payer_id);
