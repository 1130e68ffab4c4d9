-- Instants are Unix microseconds of business time, and 0 is none.

-- Every event up to position has a delivery, unless the filter passed over it.
-- failures counts the tries that failed since the last that did not.
CREATE TABLE webhook_endpoints (
  id               {{key 40}} NOT NULL PRIMARY KEY,
  url              {{text}} NOT NULL,
  description      {{string 255}} NOT NULL,
  types            {{text}} NOT NULL,
  secret           {{key 64}} NOT NULL,
  old_secret       {{key 64}} NOT NULL,
  old_secret_until BIGINT NOT NULL,
  disabled         {{key 16}} NOT NULL,
  position         BIGINT NOT NULL,
  failures         INTEGER NOT NULL,
  failing_since    BIGINT NOT NULL,
  probe_at         BIGINT NOT NULL,
  created_at       BIGINT NOT NULL
) {{clustered}};

-- at is the next try of a pending delivery, and the last try of any other.
CREATE TABLE webhook_deliveries (
  endpoint_id {{key 40}} NOT NULL,
  position    BIGINT NOT NULL,
  event       {{text}} NOT NULL,
  status      {{key 16}} NOT NULL,
  at          BIGINT NOT NULL,
  failures    INTEGER NOT NULL,
  tries       {{text}} NOT NULL,
  PRIMARY KEY (endpoint_id, position)
) {{clustered}};
CREATE INDEX webhook_deliveries_by_time ON webhook_deliveries (endpoint_id, status, at);
