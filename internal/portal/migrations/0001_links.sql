-- Instants are Unix microseconds of business time. A link's token is kept only as its hash.
CREATE TABLE payer_links (
  id         {{key 40}} NOT NULL PRIMARY KEY,
  token_hash {{key 64}} NOT NULL,
  payer_id   {{key 40}} NOT NULL,
  made_by    {{string 320}} NOT NULL,
  made_at    BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  revoked    BOOLEAN NOT NULL
) {{clustered}};
CREATE UNIQUE INDEX payer_links_by_token ON payer_links (token_hash);
CREATE INDEX payer_links_by_payer ON payer_links (payer_id);
CREATE INDEX payer_links_by_expiry ON payer_links (expires_at);
