-- A database as the first release left it after a crash. It must open and finish its work for good, so never edit this file.

CREATE TABLE syncmend_migration (version INTEGER PRIMARY KEY);
INSERT INTO syncmend_migration VALUES (1);

CREATE TABLE syncmend_job (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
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
    runs        BIGINT  NOT NULL DEFAULT 0,
    outcome     TEXT    NOT NULL DEFAULT '',
    reason      TEXT    NOT NULL DEFAULT '',
    created_at  BIGINT  NOT NULL,
    updated_at  BIGINT  NOT NULL,
    due_at      BIGINT  NOT NULL,
    expires_at  BIGINT  NOT NULL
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

INSERT INTO syncmend_repo VALUES (1, 42, 'acme/gitops', TRUE, 0, '', '');
INSERT INTO syncmend_app VALUES (1, 'shop', '');
INSERT INTO syncmend_mark VALUES ('installations', 1700000000000);
INSERT INTO syncmend_job VALUES
    (1, 'issue', 'k1', 'repo:1', 'acme/gitops', '#1',
     '{"version":1,"repo":{"id":1,"installation":42,"name":"acme/gitops"},"number":1,"label":"argo-autofix","sender":"maintainer","evidence":[{"app":"shop","sync":"OutOfSync","health":"Missing"}]}',
     FALSE, 'running', 1, 1, 1, '', '', 1700000000000, 1700000000000, 1700000000000, 1700000030000),
    (2, 'alert', 'k2', '', '', 'shop',
     '{"version":1,"evidence":[{"app":"shop","sync":"OutOfSync","health":"Missing"}]}',
     FALSE, 'waiting', 1, 0, 0, '', '', 1700000000000, 1700000000000, 1700000000000, 1700000030000),
    (3, 'push', 'k3', 'repo:1', 'acme/gitops', 'main', '{"version":1,"repo":{"id":1,"installation":42,"name":"acme/gitops"}}',
     FALSE, 'done', 1, 1, 1, 'closed', 'Kept as it was.', 1700000000000, 1700000000000, 1700000000000, 9000000000000);
INSERT INTO syncmend_delivery VALUES ('db6ecd9bd60189839f708349feb2d979', 1, 9000000000000);
