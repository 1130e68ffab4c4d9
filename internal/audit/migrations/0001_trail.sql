CREATE TABLE audit_entries (
    id {{serial}},
    at BIGINT NOT NULL,
    who {{string 320}} NOT NULL,
    action {{key 64}} NOT NULL,
    subject {{key 255}} NOT NULL,
    payer {{key 255}} NOT NULL,
    plan {{key 64}} NOT NULL,
    reason {{text}} NOT NULL,
    state_before {{text}} NOT NULL,
    state_after {{text}} NOT NULL,
    correlation_id {{key 255}} NOT NULL
) {{table}};

CREATE INDEX audit_entries_by_subject ON audit_entries (subject, id);
CREATE INDEX audit_entries_by_payer ON audit_entries (payer, id);
CREATE INDEX audit_entries_by_plan ON audit_entries (plan, id);
CREATE INDEX audit_entries_by_time ON audit_entries (at);
