-- The apps whose status bears on one of our pull requests.
CREATE TABLE syncmend_watch (
    repo_id      BIGINT  NOT NULL,
    installation BIGINT  NOT NULL,
    repo         TEXT    NOT NULL,
    app          TEXT    NOT NULL,
    base         TEXT    NOT NULL,
    merged       BOOLEAN NOT NULL,
    expires_at   BIGINT  NOT NULL
);
CREATE INDEX syncmend_watch_repo ON syncmend_watch (repo_id);

-- Why the last attempt to list a repository's apps failed. Those that were given up on are tried again, to learn that.
ALTER TABLE syncmend_repo ADD COLUMN problem TEXT NOT NULL DEFAULT '';
UPDATE syncmend_repo SET pushed_at = 0 WHERE commit_sha = '';
