-- On MySQL a migration that was cut short is run again from its top, so every statement must be safe to repeat.

-- ---- disputes that block a payment method, and gateways that are held ----

ALTER TABLE payment_methods ADD COLUMN disputed {{text}} NOT NULL{{if .SQLite}} DEFAULT ''{{end}};

-- A gateway with a row here gets no new attempts, from any node.
CREATE TABLE gateway_holds (
  gateway {{key 64}} NOT NULL PRIMARY KEY,
  code    {{key 255}} NOT NULL,
  held_at BIGINT NOT NULL
) {{clustered}};

-- The attempts of the run of declines that caused a hold.
CREATE TABLE gateway_hold_attempts (
  gateway        {{key 64}} NOT NULL,
  installment_id {{key 40}} NOT NULL,
  number         INTEGER NOT NULL,
  PRIMARY KEY (gateway, installment_id, number)
) {{clustered}};

-- ---- income in the month that earns it ----

-- The plans that can hold income back: those with interest, or whose principal is not revenue at the sale.
-- shown is the interest that months closed before this table show as income. It is not earned again.
CREATE TABLE accruing_plans (
  plan_id {{key 40}} NOT NULL PRIMARY KEY,
  shown   BIGINT NOT NULL
) {{clustered}};

INSERT {{if .MySQL}}IGNORE {{end}}INTO accruing_plans (plan_id, shown)
SELECT i.plan_id, SUM(CASE WHEN l.date <= k.closed_through THEN l.owed ELSE 0 END)
FROM ledger l JOIN installments i ON i.id = l.installment_id JOIN ledger_lock k ON k.id = 1
WHERE l.kind = 'interest' GROUP BY i.plan_id;

-- What each closed day's journal put into a holding or took out of it. It is written by the closing, and never changes.
CREATE TABLE closed_adjustments (
  date     INTEGER NOT NULL,
  currency {{key 3}} NOT NULL,
  holding  {{key 16}} NOT NULL,
  kind     {{key 16}} NOT NULL,
  amount   BIGINT NOT NULL,
  PRIMARY KEY (date, currency, holding, kind)
) {{clustered}};

-- ---- interest from the dated money ----

-- Interest is worked out from the installments, so each is given the dates of its credits, which only the ledger had.
{{if .SQLite}}
UPDATE installments SET details = json_patch(COALESCE(NULLIF(details, ''), '{}'), '{"relief":' || (
  SELECT json_group_array(json_object('kind', l.kind, 'amount', l.overpaid - l.owed,
    'at', strftime('%Y-%m-%dT%H:%M:%SZ', l.recorded_at / 1000000, 'unixepoch')))
  FROM ledger l WHERE l.installment_id = installments.id AND l.kind IN ('credit', 'applied')) || '}')
WHERE id IN (SELECT installment_id FROM ledger WHERE kind IN ('credit', 'applied'));
{{else}}
UPDATE installments i JOIN (
  SELECT installment_id, JSON_ARRAYAGG(JSON_OBJECT('kind', CONVERT(kind USING utf8mb4), 'amount', overpaid - owed,
    'at', DATE_FORMAT(TIMESTAMPADD(SECOND, recorded_at DIV 1000000, '1970-01-01 00:00:00'), '%Y-%m-%dT%H:%i:%sZ'))) AS relief
  FROM ledger WHERE kind IN ('credit', 'applied') GROUP BY installment_id) l ON l.installment_id = i.id
SET i.details = JSON_MERGE_PATCH(COALESCE(NULLIF(i.details, ''), '{}'), CONCAT('{"relief":', l.relief, '}'));
{{end}}

-- ---- erasures that wait until nothing is owed ----

ALTER TABLE payers ADD COLUMN forgetting BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX payers_forgetting ON payers (forgetting){{if .SQLite}} WHERE forgetting = 1{{end}};
CREATE INDEX payers_erased ON payers (erased_at){{if .SQLite}} WHERE erased_at > 0{{end}};

-- ---- restores and clocks ----

-- When and where the store was last served. A start weighs it against the clock and the place that it finds.
CREATE TABLE last_run (
  id            INTEGER NOT NULL PRIMARY KEY,
  ran_at        BIGINT NOT NULL,
  store         {{key 32}} NOT NULL,
  beats         BIGINT NOT NULL,
  bookmark      {{text}} NOT NULL,
  database_name {{key 255}} NOT NULL,
  database_at   BIGINT NOT NULL,
  tables_at     BIGINT NOT NULL
) {{clustered}};

-- The latest time that Tranche stopped collection by itself, for each cause.
CREATE TABLE self_stops (
  cause       {{key 16}} NOT NULL PRIMARY KEY,
  number      INTEGER NOT NULL,
  state       {{key 16}} NOT NULL,
  evidence    {{text}} NOT NULL,
  stopped_at  BIGINT NOT NULL,
  sure_at     BIGINT NOT NULL,
  heard       BOOLEAN NOT NULL,
  keep_paused BOOLEAN NOT NULL
) {{clustered}};

-- What the gateways had, and a restored store lacked. restore is the number of its stop.
CREATE TABLE restore_findings (
  restore        INTEGER NOT NULL,
  kind           {{key 16}} NOT NULL,
  gateway        {{key 64}} NOT NULL,
  reference      {{key 255}} NOT NULL,
  payer_id       {{key 40}} NOT NULL,
  installment_id {{key 40}} NOT NULL,
  amount         BIGINT NOT NULL,
  currency       {{key 3}} NOT NULL,
  PRIMARY KEY (restore, kind, gateway, reference)
) {{clustered}};

-- ---- chores ----

-- When the installment next has work that needs no gateway, and NULL when it has none.
ALTER TABLE installments ADD COLUMN chore_at BIGINT;
CREATE INDEX installments_by_chore ON installments (part, chore_at, id){{if .SQLite}} WHERE chore_at IS NOT NULL{{end}};

-- An installment that is being charged with no call in flight waits for its gateway's report.
UPDATE installments SET chore_at = wake_at WHERE status = 'charging' AND NOT calling;

-- One that is pending with no poll to come waits 30 days for its event.
UPDATE installments SET chore_at = 30 * 86400 * 1000000 +
  (SELECT MIN(started_at) FROM attempts WHERE installment_id = installments.id AND attempts.status = 'pending')
WHERE status = 'pending' AND wake_at IS NULL AND NOT calling;

-- ---- labels ----

ALTER TABLE plans ADD COLUMN labels {{text}} NOT NULL{{if .SQLite}} DEFAULT ''{{end}};
ALTER TABLE schedules ADD COLUMN labels {{text}} NOT NULL{{if .SQLite}} DEFAULT ''{{end}};

-- Copies of the labels of plans and schedules, kept in the commit that changes them. Lists read the first, and
-- search the second.
CREATE TABLE metadata (
  field   {{key 40}} NOT NULL,
  value   {{key 500}} NOT NULL,
  subject {{key 40}} NOT NULL,
  PRIMARY KEY (field, value, subject)
) {{clustered}};

CREATE TABLE label_words (
  subject {{key 40}} NOT NULL PRIMARY KEY,
  words   {{blob}} NOT NULL
) {{clustered}};

-- ---- the payer's language ----

ALTER TABLE payers ADD COLUMN language {{key 35}} NOT NULL DEFAULT '';

-- ---- calls in flight ----

-- Billing's outbox. payload is the call, with its key and exact request. Where ahead is not 0, this row is all that
-- says that the attempt has started: ahead is then the installment's position, and the columns after it are what
-- the installment's row and its attempt will be given.
CREATE TABLE calls (
  installment_id {{key 40}} NOT NULL PRIMARY KEY,
  payer_id       {{key 40}} NOT NULL,
  part           INTEGER NOT NULL,
  outbox_id      BIGINT NOT NULL,
  request_key    {{key 191}} NOT NULL,
  payload        {{text}} NOT NULL,
  header         {{text}} NOT NULL,
  ahead          BIGINT NOT NULL,
  revision       BIGINT NOT NULL,
  caught_up_on   INTEGER NOT NULL,
  details        {{text}} NOT NULL,
  method_id      {{key 40}} NOT NULL,
  started_at     BIGINT NOT NULL
) {{clustered}};

-- The day that the installment took under the one-a-day policy. It was among its details.
ALTER TABLE installments ADD COLUMN caught_up_on INTEGER NOT NULL DEFAULT 0;
UPDATE installments SET caught_up_on =
  {{if .SQLite}}CAST(julianday(json_extract(details, '$.caught_up_on')) - 1721424.5 AS INTEGER)
  {{else}}TO_DAYS(JSON_UNQUOTE(JSON_EXTRACT(details, '$.caught_up_on'))) - 365{{end}}
WHERE details LIKE '%"caught_up_on":"2%';

-- ---- bulk jobs ----

-- ready, done, refused and skipped count the job's items. since is when it was previewed, and then when it was
-- started. holder is at work on it until lease_ends. Those two times are real time.
CREATE TABLE bulk_jobs (
  id         {{key 40}} NOT NULL PRIMARY KEY,
  status     {{key 16}} NOT NULL,
  request    {{text}} NOT NULL,
  reason     {{text}} NOT NULL,
  ready      INTEGER NOT NULL,
  done       INTEGER NOT NULL,
  refused    INTEGER NOT NULL,
  skipped    INTEGER NOT NULL,
  preview    {{text}} NOT NULL,
  totals     {{text}} NOT NULL,
  created_by {{string 320}} NOT NULL,
  started_by {{string 320}} NOT NULL,
  role       {{key 16}} NOT NULL,
  made_at    BIGINT NOT NULL,
  started_at BIGINT NOT NULL,
  ended_at   BIGINT NOT NULL,
  since      BIGINT NOT NULL,
  lease_ends BIGINT NOT NULL,
  holder     {{key 32}} NOT NULL
) {{table}};
CREATE INDEX bulk_jobs_by_status ON bulk_jobs (status);

CREATE TABLE bulk_items (
  job_id   {{key 40}} NOT NULL,
  number   INTEGER NOT NULL,
  subject  {{text}} NOT NULL,
  payer_id {{key 40}} NOT NULL,
  outcome  {{key 16}} NOT NULL,
  details  {{text}} NOT NULL,
  PRIMARY KEY (job_id, number)
) {{clustered}};
CREATE INDEX bulk_items_by_outcome ON bulk_items (job_id, outcome, number);
CREATE INDEX bulk_items_by_payer ON bulk_items (job_id, payer_id);

-- A payer's letters with the same job go as one message.
ALTER TABLE mail_queue ADD COLUMN job {{key 40}} NOT NULL DEFAULT '';
CREATE INDEX mail_queue_by_job ON mail_queue (job, payer_id){{if .SQLite}} WHERE job > ''{{end}};

-- ---- bank files ----

-- A mandate that Tranche keeps itself. Its account number is encrypted.
ALTER TABLE payment_methods ADD COLUMN consent {{text}} NOT NULL{{if .SQLite}} DEFAULT ''{{end}};

-- details has the whole of it. The other columns are copies, for queries.
CREATE TABLE bank_files (
  id         {{key 40}} NOT NULL PRIMARY KEY,
  gateway    {{key 64}} NOT NULL,
  state      {{key 16}} NOT NULL,
  batch      {{key 40}} NOT NULL,
  collect_on INTEGER NOT NULL,
  currency   {{key 3}} NOT NULL,
  details    {{text}} NOT NULL
) {{clustered}};

-- A file's content, encrypted and then cut into parts.
CREATE TABLE bank_file_parts (
  file_id {{key 40}} NOT NULL,
  number  INTEGER NOT NULL,
  content {{blob}} NOT NULL,
  PRIMARY KEY (file_id, number)
) {{table}};

-- A row is written with its attempt, whose charge_id is the reference.
CREATE TABLE bank_debits (
  file_id        {{key 40}} NOT NULL,
  serial         INTEGER NOT NULL,
  reference      {{key 16}} NOT NULL,
  installment_id {{key 40}} NOT NULL,
  attempt        INTEGER NOT NULL,
  method_id      {{key 40}} NOT NULL,
  payer          {{key 255}} NOT NULL,
  amount         BIGINT NOT NULL,
  PRIMARY KEY (file_id, serial)
) {{clustered}};
CREATE INDEX bank_debits_by_reference ON bank_debits (reference);

-- ---- what banks report ----

CREATE TABLE bank_reports (
  id      {{key 40}} NOT NULL PRIMARY KEY,
  summary {{text}} NOT NULL
) {{clustered}};

-- Transfers, and the items that wait for a person. Lines with one day, amount and payment reference are alike.
CREATE TABLE bank_lines (
  id        {{key 40}} NOT NULL PRIMARY KEY,
  alike     {{key 20}} NOT NULL,
  number    INTEGER NOT NULL,
  revision  INTEGER NOT NULL,
  report_id {{key 40}} NOT NULL,
  state     {{key 16}} NOT NULL,
  payer_id  {{key 40}} NOT NULL,
  name      {{text}} NOT NULL,
  words     {{text}} NOT NULL,
  details   {{text}} NOT NULL
) {{table}};
CREATE UNIQUE INDEX bank_lines_alike ON bank_lines (alike, number);
CREATE INDEX bank_lines_by_state ON bank_lines (state, id);
CREATE INDEX bank_lines_by_report ON bank_lines (report_id, id);
CREATE INDEX bank_lines_by_payer ON bank_lines (payer_id);

-- ---- approvals ----

-- Requests that need a second person. asker is the user or key that asked, and person is that key's owner, or else the same.
CREATE TABLE approvals (
  id         {{key 40}} NOT NULL PRIMARY KEY,
  status     {{key 16}} NOT NULL,
  action     {{key 64}} NOT NULL,
  subject    {{key 64}} NOT NULL,
  payer_id   {{key 40}} NOT NULL,
  input      {{text}} NOT NULL,
  proposal   {{text}} NOT NULL,
  reason     {{text}} NOT NULL,
  remark     {{text}} NOT NULL,
  refusal    {{text}} NOT NULL,
  asker      {{key 64}} NOT NULL,
  person     {{key 64}} NOT NULL,
  asked_by   {{string 320}} NOT NULL,
  decided_by {{string 320}} NOT NULL,
  asked_at   BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  decided_at BIGINT NOT NULL
) {{table}};
CREATE INDEX approvals_by_status ON approvals (status, expires_at);
CREATE INDEX approvals_by_payer ON approvals (payer_id);

-- Recent refunds and write-offs that were under their limit. They add up, for each payer.
CREATE TABLE unapproved_sums (
  request  {{key 32}} NOT NULL,
  payer_id {{key 40}} NOT NULL,
  risk     {{key 16}} NOT NULL,
  currency {{key 3}} NOT NULL,
  amount   BIGINT NOT NULL,
  at       BIGINT NOT NULL,
  PRIMARY KEY (request, payer_id, risk, currency)
) {{clustered}};
CREATE INDEX unapproved_sums_by_payer ON unapproved_sums (payer_id);

-- The user who made a key, or made the key that did. The audit trail knows who made the keys so far.
ALTER TABLE auth_keys ADD COLUMN owner {{key 64}} NOT NULL DEFAULT '';
UPDATE auth_keys SET owner = COALESCE((SELECT MIN(u.id) FROM audit_entries a JOIN auth_users u ON HEX(u.email) = HEX(a.who)
  WHERE a.subject = auth_keys.id AND a.action = 'key.create'), '') WHERE owner = '';

-- ---- one-time codes ----

-- code_step is the latest half-minute whose code has been used. recovery_codes has the digests of those that are left.
ALTER TABLE auth_users ADD COLUMN code_secret {{key 255}} NOT NULL DEFAULT '';
ALTER TABLE auth_users ADD COLUMN code_step BIGINT NOT NULL DEFAULT 0;
ALTER TABLE auth_users ADD COLUMN recovery_codes {{key 700}} NOT NULL DEFAULT '';
ALTER TABLE auth_users ADD COLUMN require_code BOOLEAN NOT NULL DEFAULT FALSE;

-- ---- offers and enrolment ----

CREATE TABLE offers (
  id         {{key 40}} NOT NULL PRIMARY KEY,
  name_key   {{key 120}} NOT NULL,
  terms      {{text}} NOT NULL,
  revision   BIGINT NOT NULL,
  made_at    BIGINT NOT NULL,
  retired_at BIGINT NOT NULL
) {{table}};
CREATE UNIQUE INDEX offers_by_name ON offers (name_key);

-- A plan names the revision that it was made from, and its agreement has that one's wording.
CREATE TABLE offer_revisions (
  offer_id {{key 40}} NOT NULL,
  revision BIGINT NOT NULL,
  terms    {{text}} NOT NULL,
  PRIMARY KEY (offer_id, revision)
) {{table}};

-- plan_id, agreed and personal are written once, in the commit that makes the plan.
CREATE TABLE enrolments (
  id          {{key 40}} NOT NULL PRIMARY KEY,
  offer_id    {{key 40}} NOT NULL,
  payer_id    {{key 40}} NOT NULL,
  total       BIGINT NOT NULL,
  currency    {{key 3}} NOT NULL,
  external_id {{key 255}} NOT NULL,
  made_by     {{string 320}} NOT NULL,
  withdrawn   BOOLEAN NOT NULL,
  plan_id     {{key 40}} NOT NULL,
  made_at     BIGINT NOT NULL,
  expires_at  BIGINT NOT NULL,
  mailed_at   BIGINT NOT NULL,
  opened_at   BIGINT NOT NULL,
  agreed_at   BIGINT NOT NULL,
  labels      {{text}} NOT NULL,
  method      {{text}} NOT NULL,
  personal    {{text}} NOT NULL,
  agreed      {{text}} NOT NULL
) {{table}};
CREATE INDEX enrolments_by_offer ON enrolments (offer_id, id);
CREATE INDEX enrolments_by_payer ON enrolments (payer_id, id);
CREATE INDEX enrolments_by_plan ON enrolments (plan_id);

-- A link that is copied and one that is mailed each have a token, since only hashes are kept.
CREATE TABLE enrolment_tokens (
  token_hash   {{key 64}} NOT NULL PRIMARY KEY,
  enrolment_id {{key 40}} NOT NULL
) {{clustered}};
CREATE INDEX enrolment_tokens_by_enrolment ON enrolment_tokens (enrolment_id);

-- ---- refunds, and charges that were not sent ----

-- This asks the program to work out their exceptions afresh.
INSERT {{if .MySQL}}IGNORE {{end}}INTO settings (name, value) SELECT 'troubles', '' FROM installments LIMIT 1;

-- ---- search ----

-- The name and email, and the external id, as search compares them.
ALTER TABLE payers ADD COLUMN words {{key 1000}} NOT NULL DEFAULT '';
ALTER TABLE payers ADD COLUMN external_key {{key 255}} NOT NULL DEFAULT '';

-- This asks the program to fill them in, with the mentions that older rows lack.
INSERT {{if .MySQL}}IGNORE {{end}}INTO settings (name, value) SELECT 'search_keys', '' FROM payers LIMIT 1;

-- ---- payouts beside each other ----

-- The payout whose matching added the line to this one, if it was another.
ALTER TABLE payout_lines ADD COLUMN raised_by {{key 40}} NOT NULL DEFAULT '';

-- ---- timelines that outlast the feed ----

-- A retired event has left the feed, and is kept for its plan's or its schedule's timeline.
ALTER TABLE events ADD COLUMN retired BOOLEAN NOT NULL DEFAULT FALSE;
