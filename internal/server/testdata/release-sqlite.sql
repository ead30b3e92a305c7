-- A dump of the queue that the first release (6976f9b) left, with an alert waiting. Never edit this file.
BEGIN TRANSACTION;
CREATE TABLE river_job (
    id integer PRIMARY KEY AUTOINCREMENT,
    args blob NOT NULL DEFAULT (jsonb('{}')),
    attempt integer NOT NULL DEFAULT 0,
    attempted_at timestamp,
    attempted_by blob, -- json
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    errors blob, -- json
    finalized_at timestamp,
    kind text NOT NULL,
    max_attempts integer NOT NULL DEFAULT 25,
    metadata blob NOT NULL DEFAULT (jsonb('{}')),
    priority integer NOT NULL DEFAULT 1,
    queue text NOT NULL DEFAULT 'default',
    state text NOT NULL DEFAULT 'available',
    scheduled_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    tags blob NOT NULL DEFAULT (jsonb('[]')),
    unique_key blob,
    unique_states integer,
    CONSTRAINT finalized_or_finalized_at_null CHECK (
        (finalized_at IS NULL AND state NOT IN ('cancelled', 'completed', 'discarded')) OR
        (finalized_at IS NOT NULL AND state IN ('cancelled', 'completed', 'discarded'))
    ),
    CONSTRAINT priority_in_range CHECK (priority >= 1 AND priority <= 4),
    CONSTRAINT queue_length CHECK (length(queue) > 0 AND length(queue) < 128),
    CONSTRAINT kind_length CHECK (length(kind) > 0 AND length(kind) < 128),
    CONSTRAINT state_valid CHECK (state IN ('available', 'cancelled', 'completed', 'discarded', 'pending', 'retryable', 'running', 'scheduled'))
);
INSERT INTO "river_job" VALUES(1,X'6C376A6F621331',1,'2026-12-25 20:28:33.679',X'CB1FC71D766D5F323032365F31325F32355432305F32385F33335F363535383233','2026-12-25 20:28:33.668',NULL,'2026-12-25 20:28:33.694','syncmend_ticket',1,X'CC26C71272697665723A756E697175655F6E6F6E6365C71063653662623034306431393566653463',1,'background','completed','2026-12-25 20:28:33.668',X'0B',NULL,NULL);
INSERT INTO "river_job" VALUES(2,X'6C376A6F621332',1,'2026-12-25 20:28:33.679',X'CB1FC71D766D5F323032365F31325F32355432305F32385F33335F363535383233','2026-12-25 20:28:33.675',NULL,'2026-12-25 20:28:33.696','syncmend_ticket',1,X'CC26C71272697665723A756E697175655F6E6F6E6365C71038656138643361316163376234633232',1,'background','completed','2026-12-25 20:28:33.675',X'0B',NULL,NULL);
INSERT INTO "river_job" VALUES(3,X'6C376A6F621333',1,'2026-12-25 20:28:33.702',X'CB1FC71D766D5F323032365F31325F32355432305F32385F33335F363535383233','2026-12-25 20:28:33.694',NULL,'2026-12-25 20:28:33.955','syncmend_ticket',1,X'CC26C71272697665723A756E697175655F6E6F6E6365C71034346133623764656665333962333132',1,'background','completed','2026-12-25 20:28:33.694',X'0B',NULL,NULL);
INSERT INTO "river_job" VALUES(4,X'6C376A6F621334',0,NULL,NULL,'2026-12-25 20:28:33.998',NULL,NULL,'syncmend_ticket',1,X'CC26C71272697665723A756E697175655F6E6F6E6365C71062643031383263663362316563336335',1,'default','scheduled','2026-12-25 20:28:53.997',X'0B',NULL,NULL);
CREATE TABLE river_leader (
    elected_at timestamp NOT NULL,
    expires_at timestamp NOT NULL,
    leader_id text NOT NULL,
    name text PRIMARY KEY NOT NULL DEFAULT 'default' CHECK (name = 'default'),
    CONSTRAINT name_length CHECK (length(name) > 0 AND length(name) < 128),
    CONSTRAINT leader_id_length CHECK (length(leader_id) > 0 AND length(leader_id) < 128)
);
CREATE TABLE river_migration (
    line text NOT NULL,
    version integer NOT NULL,
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    CONSTRAINT line_length CHECK (length(line) > 0 AND length(line) < 128),
    CONSTRAINT version_gte_1 CHECK (version >= 1),
    PRIMARY KEY (line, version)
);
INSERT INTO "river_migration" VALUES('main',1,'2026-12-25 20:28:33');
INSERT INTO "river_migration" VALUES('main',2,'2026-12-25 20:28:33');
INSERT INTO "river_migration" VALUES('main',3,'2026-12-25 20:28:33');
INSERT INTO "river_migration" VALUES('main',4,'2026-12-25 20:28:33');
INSERT INTO "river_migration" VALUES('main',5,'2026-12-25 20:28:33');
INSERT INTO "river_migration" VALUES('main',6,'2026-12-25 20:28:33');
INSERT INTO "river_migration" VALUES('main',7,'2026-12-25 20:28:33');
INSERT INTO "river_migration" VALUES('main',8,'2026-12-25 20:28:33');
CREATE TABLE river_notification (
    id integer PRIMARY KEY AUTOINCREMENT,
    created_at timestamp NOT NULL DEFAULT (datetime('now', 'subsec')),
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (length(topic) > 0 AND length(topic) < 128)
);
INSERT INTO "river_notification" VALUES(1,'2026-12-25 20:28:33.669','{"queue": "background"}','river_insert');
INSERT INTO "river_notification" VALUES(2,'2026-12-25 20:28:33.694','{"queue": "background"}','river_insert');
CREATE TABLE river_queue (
    name text PRIMARY KEY NOT NULL,
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    metadata blob NOT NULL DEFAULT (jsonb('{}')),
    paused_at timestamp,
    updated_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP
);
INSERT INTO "river_queue" VALUES('default','2026-12-25 20:28:33.657',X'0C',NULL,'2026-12-25 20:28:33.657');
INSERT INTO "river_queue" VALUES('background','2026-12-25 20:28:33.677',X'0C',NULL,'2026-12-25 20:28:33.677');
CREATE TABLE syncmend_app (
    repo_id BIGINT NOT NULL,
    name    TEXT   NOT NULL,
    pattern TEXT   NOT NULL
);
INSERT INTO "syncmend_app" VALUES(1,'root','');
INSERT INTO "syncmend_app" VALUES(1,'shop','');
INSERT INTO "syncmend_app" VALUES(1,'storefront','');
CREATE TABLE syncmend_delivery (
    id         TEXT   PRIMARY KEY,
    job_id     BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
INSERT INTO "syncmend_delivery" VALUES('cbc517c11b8ce3246d55c887011e6f41',4,1798234113997);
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
    runs        BIGINT  NOT NULL DEFAULT 0, -- never goes back, so it tells a stale worker from the current one
    outcome     TEXT    NOT NULL DEFAULT '',
    reason      TEXT    NOT NULL DEFAULT '',
    created_at  BIGINT  NOT NULL,
    updated_at  BIGINT  NOT NULL,
    due_at      BIGINT  NOT NULL,
    expires_at  BIGINT  NOT NULL -- when to offer a waiting job again, rescue a running one, or delete a finished one
);
INSERT INTO "syncmend_job" VALUES(1,'redeliver','a280ebe74dd2529bbaa69c96cb9ef1b5','redeliver','','','{"version":1}',1,'done',1,1,1,'finished','Asked again for 0 webhooks.',1798230513667,1798230513693,1798230513667,1799440113693);
INSERT INTO "syncmend_job" VALUES(2,'discover','b78a99b746d7569b26f92c8181bcf4e4','discover','','','{"version":1}',1,'done',1,1,1,'finished','The App has 1 installation.',1798230513674,1798230513695,1798230513674,1799440113695);
INSERT INTO "syncmend_job" VALUES(3,'index','690155980fb82f7e9f526b7ee146883d','repo:1','acme/gitops','','{"version":1,"repo":{"id":1,"installation":42,"name":"acme/gitops"},"pushed":"2027-01-15T08:00:11Z"}',1,'done',1,1,1,'finished','It defines 3 apps.',1798230513693,1798230513954,1798230513693,1799440113954);
INSERT INTO "syncmend_job" VALUES(4,'alert','200f2b59caef8d333dfdded15b480fd7','','','shop','{"version":1,"evidence":[{"app":"shop","cluster":"https://kubernetes.default.svc","sync":"OutOfSync","health":"Missing"}]}',0,'waiting',1,0,0,'','',1798230513997,1798230513997,1798230533997,1798230537997);
CREATE TABLE syncmend_mark (
    name    TEXT   PRIMARY KEY,
    reached BIGINT NOT NULL
);
INSERT INTO "syncmend_mark" VALUES('redeliver',1798230513682);
INSERT INTO "syncmend_mark" VALUES('installations',1798230513695);
CREATE TABLE syncmend_migration (version INTEGER PRIMARY KEY);
INSERT INTO "syncmend_migration" VALUES(1);
CREATE TABLE syncmend_repo (
    id           BIGINT  PRIMARY KEY,
    installation BIGINT  NOT NULL,
    name         TEXT    NOT NULL,
    indexed      BOOLEAN NOT NULL DEFAULT FALSE,
    pushed_at    BIGINT  NOT NULL DEFAULT 0,
    commit_sha   TEXT    NOT NULL DEFAULT '',
    label        TEXT    NOT NULL DEFAULT ''
);
INSERT INTO "syncmend_repo" VALUES(1,42,'acme/gitops',1,1800000011000,'13f9409f31e620b3937fb38c880e0bbbbff0880b','');
CREATE INDEX syncmend_job_expiry ON syncmend_job (state, expires_at);
CREATE INDEX syncmend_job_merge ON syncmend_job (merge_key) WHERE state = 'waiting';
CREATE INDEX syncmend_job_next ON syncmend_job (lane, background, due_at) WHERE state = 'waiting';
CREATE INDEX syncmend_job_kind ON syncmend_job (kind, state);
CREATE UNIQUE INDEX syncmend_job_lane ON syncmend_job (lane) WHERE state = 'running' AND lane <> '';
CREATE INDEX syncmend_delivery_job ON syncmend_delivery (job_id);
CREATE INDEX syncmend_delivery_expiry ON syncmend_delivery (expires_at);
CREATE INDEX syncmend_app_repo ON syncmend_app (repo_id);
CREATE INDEX syncmend_app_name ON syncmend_app (name);
CREATE INDEX syncmend_app_pattern ON syncmend_app (pattern) WHERE pattern <> '';
CREATE INDEX river_notification_created_at_idx ON river_notification (created_at);
CREATE INDEX river_notification_topic_id_idx ON river_notification (topic, id);
CREATE INDEX river_job_kind ON river_job (kind);
CREATE INDEX river_job_state_and_finalized_at_index ON river_job (state, finalized_at) WHERE finalized_at IS NOT NULL;
CREATE INDEX river_job_prioritized_fetching_index ON river_job (state, queue, priority, scheduled_at, id);
CREATE UNIQUE INDEX river_job_unique_idx ON river_job (unique_key)
    WHERE unique_key IS NOT NULL
        AND unique_states IS NOT NULL
        AND CASE state
            WHEN 'available' THEN unique_states & (1 << 0)
            WHEN 'cancelled' THEN unique_states & (1 << 1)
            WHEN 'completed' THEN unique_states & (1 << 2)
            WHEN 'discarded' THEN unique_states & (1 << 3)
            WHEN 'pending'   THEN unique_states & (1 << 4)
            WHEN 'retryable' THEN unique_states & (1 << 5)
            WHEN 'running'   THEN unique_states & (1 << 6)
            WHEN 'scheduled' THEN unique_states & (1 << 7)
            ELSE 0
        END >= 1;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('river_job',4);
INSERT INTO "sqlite_sequence" VALUES('syncmend_job',4);
INSERT INTO "sqlite_sequence" VALUES('river_notification',2);
COMMIT;
