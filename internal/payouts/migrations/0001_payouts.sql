-- A payout's lines are written in chunks, and its own row last. Lines with no payout count for nothing.
CREATE TABLE payouts (
  id          {{key 40}} NOT NULL PRIMARY KEY,
  fingerprint {{key 32}} NOT NULL,
  summary     {{blob}} NOT NULL
) {{table}};
CREATE UNIQUE INDEX payouts_by_fingerprint ON payouts (fingerprint);

-- movement names the same money in every payout: it is made from the gateway, the reference and the direction.
-- unsettled is true of a difference until it is dismissed.
CREATE TABLE payout_lines (
  payout_id      {{key 40}} NOT NULL,
  number         INTEGER NOT NULL,
  movement       {{key 40}} NOT NULL,
  outcome        {{key 16}} NOT NULL,
  unsettled      BOOLEAN NOT NULL,
  reference      {{key 255}} NOT NULL,
  currency       {{key 3}} NOT NULL,
  here           BIGINT NOT NULL,
  there          BIGINT NOT NULL,
  fee            BIGINT NOT NULL,
  date           INTEGER NOT NULL,
  installment_id {{key 40}} NOT NULL,
  payer_id       {{key 40}} NOT NULL,
  PRIMARY KEY (payout_id, number)
) {{clustered}};
CREATE INDEX payout_lines_by_movement ON payout_lines (movement);
CREATE INDEX payout_lines_unsettled ON payout_lines (unsettled){{if .SQLite}} WHERE unsettled = 1{{end}};
