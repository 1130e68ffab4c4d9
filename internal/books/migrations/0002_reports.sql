-- What reports and searches need. A charge that succeeds adds to two of these indexes and changes none.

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

CREATE INDEX ledger_by_reference ON ledger (reference){{if .SQLite}} WHERE reference <> ''{{end}};
CREATE INDEX installments_by_collection ON installments (collect_at);

{{if .SQLite}}
CREATE INDEX attempts_by_start ON attempts (started_at);
CREATE INDEX attempts_declined ON attempts (started_at, decline_code) WHERE decline_code <> '';
ALTER TABLE installments ADD COLUMN face_value BIGINT GENERATED ALWAYS AS (principal + interest) VIRTUAL;
{{else}}
CREATE INDEX attempts_by_start ON attempts (started_at, decline_code);
ALTER TABLE installments ADD COLUMN face_value BIGINT GENERATED ALWAYS AS (principal + interest) STORED;
{{end}}
CREATE INDEX installments_by_face_value ON installments (face_value, currency, due_date);
