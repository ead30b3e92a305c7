-- Times are Unix milliseconds.

CREATE TABLE syncmend_job (
    id          SERIAL_KEY,
    kind        TEXT    NOT NULL,
    merge_key   TEXT    NOT NULL,
    lane        TEXT    NOT NULL,
    repo        TEXT    NOT NULL,
    subject     TEXT    NOT NULL,
    payload     TEXT    NOT NULL,
    background  BOOLEAN NOT NULL,
    state       TEXT    NOT NULL,
    events      BIGINT  NOT NULL DEFAULT 1,
    attempts    BIGINT  NOT NULL DEFAULT 0,
    runs        BIGINT  NOT NULL DEFAULT 0, -- never goes back, so it tells a stale worker from the current one
    outcome     TEXT    NOT NULL DEFAULT '',
    reason      TEXT    NOT NULL DEFAULT '',
    created_at  BIGINT  NOT NULL,
    updated_at  BIGINT  NOT NULL,
    due_at      BIGINT  NOT NULL,
    expires_at  BIGINT  NOT NULL -- when to offer a waiting job again, rescue a running one, or delete a finished one
);
CREATE INDEX syncmend_job_expiry ON syncmend_job (state, expires_at);
CREATE INDEX syncmend_job_merge ON syncmend_job (merge_key) WHERE state = 'waiting';
CREATE INDEX syncmend_job_next ON syncmend_job (lane, background, due_at) WHERE state = 'waiting';
CREATE INDEX syncmend_job_kind ON syncmend_job (kind, state);
CREATE UNIQUE INDEX syncmend_job_lane ON syncmend_job (lane) WHERE state = 'running' AND lane <> '';

CREATE TABLE syncmend_delivery (
    id         TEXT   PRIMARY KEY,
    job_id     BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX syncmend_delivery_job ON syncmend_delivery (job_id);
CREATE INDEX syncmend_delivery_expiry ON syncmend_delivery (expires_at);

CREATE TABLE syncmend_repo (
    id           BIGINT  PRIMARY KEY,
    installation BIGINT  NOT NULL,
    name         TEXT    NOT NULL,
    indexed      BOOLEAN NOT NULL DEFAULT FALSE,
    pushed_at    BIGINT  NOT NULL DEFAULT 0,
    commit_sha   TEXT    NOT NULL DEFAULT '',
    label        TEXT    NOT NULL DEFAULT ''
);

CREATE TABLE syncmend_app (
    repo_id BIGINT NOT NULL,
    name    TEXT   NOT NULL,
    pattern TEXT   NOT NULL
);
CREATE INDEX syncmend_app_repo ON syncmend_app (repo_id);
CREATE INDEX syncmend_app_name ON syncmend_app (name);
CREATE INDEX syncmend_app_pattern ON syncmend_app (pattern) WHERE pattern <> '';

CREATE TABLE syncmend_mark (
    name    TEXT   PRIMARY KEY,
    reached BIGINT NOT NULL
);
