CREATE TABLE auth_keys (
    id {{key 64}} NOT NULL PRIMARY KEY,
    digest {{key 64}} NOT NULL,
    name {{string 100}} NOT NULL,
    role {{key 16}} NOT NULL,
    hint {{key 16}} NOT NULL,
    from_environment BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT NOT NULL,
    replaced BOOLEAN NOT NULL
) {{table}};

CREATE UNIQUE INDEX auth_keys_by_digest ON auth_keys (digest);

CREATE TABLE auth_users (
    id {{key 64}} NOT NULL PRIMARY KEY,
    email {{key 254}} NOT NULL,
    name {{string 100}} NOT NULL,
    role {{key 16}} NOT NULL,
    password_hash {{key 255}} NOT NULL,
    oidc_issuer {{text}} NOT NULL,
    oidc_subject {{key 255}} NOT NULL,
    disabled BOOLEAN NOT NULL,
    revision BIGINT NOT NULL,
    created_at BIGINT NOT NULL
) {{table}};

CREATE UNIQUE INDEX auth_users_by_email ON auth_users (email);

CREATE TABLE auth_tokens (
    digest {{key 64}} NOT NULL PRIMARY KEY,
    purpose {{key 16}} NOT NULL,
    principal {{key 64}} NOT NULL,
    expires_at BIGINT NOT NULL
) {{clustered}};

CREATE TABLE auth_tries (
    digest {{key 64}} NOT NULL PRIMARY KEY,
    tries INTEGER NOT NULL,
    expires_at BIGINT NOT NULL
) {{clustered}};
