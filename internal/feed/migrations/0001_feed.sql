-- One row. Every event id up to high_id is in a run or a gap. position is the last one given,
-- and the events up to pruned are gone.
CREATE TABLE feed_head (
  id       INTEGER NOT NULL PRIMARY KEY,
  high_id  BIGINT NOT NULL,
  position BIGINT NOT NULL,
  pruned   BIGINT NOT NULL
) {{clustered}};
INSERT {{if .MySQL}}IGNORE {{end}}INTO feed_head (id, high_id, position, pruned) VALUES (1, 0, 0, 0);

-- The events with ids from first_id to last_id have consecutive positions, which end at position.
CREATE TABLE feed_runs (
  position BIGINT NOT NULL PRIMARY KEY,
  first_id BIGINT NOT NULL,
  last_id  BIGINT NOT NULL
) {{clustered}};

-- Ids that were passed over. Their transaction was rolled back, or has yet to commit. seen_at is real time.
CREATE TABLE feed_gaps (
  first_id BIGINT NOT NULL PRIMARY KEY,
  last_id  BIGINT NOT NULL,
  seen_at  BIGINT NOT NULL
) {{clustered}};
