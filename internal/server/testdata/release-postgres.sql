-- A dump of the queue that the first release (6976f9b) left, with an alert waiting. Never edit this file.

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE TYPE public.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);

CREATE FUNCTION public.river_job_state_in_bitmask(bitmask bit, state public.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE public.river_job (
    id bigint NOT NULL,
    state public.river_job_state DEFAULT 'available'::public.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
);

CREATE SEQUENCE public.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.river_job_id_seq OWNED BY public.river_job.id;

CREATE UNLOGGED TABLE public.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);

CREATE TABLE public.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);

CREATE TABLE public.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);

CREATE SEQUENCE public.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.river_notification_id_seq OWNED BY public.river_notification.id;

CREATE TABLE public.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);

CREATE TABLE public.syncmend_app (
    repo_id bigint NOT NULL,
    name text NOT NULL,
    pattern text NOT NULL
);

CREATE TABLE public.syncmend_delivery (
    id text NOT NULL,
    job_id bigint NOT NULL,
    expires_at bigint NOT NULL
);

CREATE TABLE public.syncmend_job (
    id bigint NOT NULL,
    kind text NOT NULL,
    merge_key text NOT NULL,
    lane text NOT NULL,
    repo text NOT NULL,
    subject text NOT NULL,
    payload text NOT NULL,
    background boolean NOT NULL,
    state text NOT NULL,
    events bigint DEFAULT 1 NOT NULL,
    attempts bigint DEFAULT 0 NOT NULL,
    runs bigint DEFAULT 0 NOT NULL,
    outcome text DEFAULT ''::text NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    due_at bigint NOT NULL,
    expires_at bigint NOT NULL
);

ALTER TABLE public.syncmend_job ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.syncmend_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.syncmend_mark (
    name text NOT NULL,
    reached bigint NOT NULL
);

CREATE TABLE public.syncmend_migration (
    version integer NOT NULL
);

CREATE TABLE public.syncmend_repo (
    id bigint NOT NULL,
    installation bigint NOT NULL,
    name text NOT NULL,
    indexed boolean DEFAULT false NOT NULL,
    pushed_at bigint DEFAULT 0 NOT NULL,
    commit_sha text DEFAULT ''::text NOT NULL,
    label text DEFAULT ''::text NOT NULL
);

ALTER TABLE ONLY public.river_job ALTER COLUMN id SET DEFAULT nextval('public.river_job_id_seq'::regclass);

ALTER TABLE ONLY public.river_notification ALTER COLUMN id SET DEFAULT nextval('public.river_notification_id_seq'::regclass);

INSERT INTO public.river_job VALUES (4, 'scheduled', 0, 1, NULL, '2026-12-25 20:28:35.819328+00', NULL, '2026-12-25 20:28:55.817+00', 1, '{"job": 4}', NULL, NULL, 'syncmend_ticket', '{}', 'default', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (1, 'completed', 1, 1, '2026-12-25 20:28:35.594171+00', '2026-12-25 20:28:35.57276+00', '2026-12-25 20:28:35.640656+00', '2026-12-25 20:28:35.57276+00', 1, '{"job": 1}', '{vm_2026_12_25T20_28_35_549161}', NULL, 'syncmend_ticket', '{}', 'background', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (2, 'completed', 1, 1, '2026-12-25 20:28:35.610461+00', '2026-12-25 20:28:35.606648+00', '2026-12-25 20:28:35.632679+00', '2026-12-25 20:28:35.606648+00', 1, '{"job": 2}', '{vm_2026_12_25T20_28_35_549161}', NULL, 'syncmend_ticket', '{}', 'background', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (3, 'completed', 1, 1, '2026-12-25 20:28:35.653552+00', '2026-12-25 20:28:35.636139+00', '2026-12-25 20:28:35.812356+00', '2026-12-25 20:28:35.636139+00', 1, '{"job": 3}', '{vm_2026_12_25T20_28_35_549161}', NULL, 'syncmend_ticket', '{}', 'background', '{}', NULL, NULL);

INSERT INTO public.river_migration VALUES ('main', 1, '2026-12-25 20:28:35.010013+00');
INSERT INTO public.river_migration VALUES ('main', 2, '2026-12-25 20:28:35.024586+00');
INSERT INTO public.river_migration VALUES ('main', 3, '2026-12-25 20:28:35.137808+00');
INSERT INTO public.river_migration VALUES ('main', 4, '2026-12-25 20:28:35.141662+00');
INSERT INTO public.river_migration VALUES ('main', 5, '2026-12-25 20:28:35.161894+00');
INSERT INTO public.river_migration VALUES ('main', 6, '2026-12-25 20:28:35.237932+00');
INSERT INTO public.river_migration VALUES ('main', 7, '2026-12-25 20:28:35.249703+00');
INSERT INTO public.river_migration VALUES ('main', 8, '2026-12-25 20:28:35.280704+00');

INSERT INTO public.river_queue VALUES ('background', '2026-12-25 20:28:35.57822+00', '{}', NULL, '2026-12-25 20:28:35.57822+00');
INSERT INTO public.river_queue VALUES ('default', '2026-12-25 20:28:35.589711+00', '{}', NULL, '2026-12-25 20:28:35.589711+00');

INSERT INTO public.syncmend_app VALUES (1, 'root', '');
INSERT INTO public.syncmend_app VALUES (1, 'shop', '');
INSERT INTO public.syncmend_app VALUES (1, 'storefront', '');

INSERT INTO public.syncmend_delivery VALUES ('cbc517c11b8ce3246d55c887011e6f41', 4, 1798234115817);

INSERT INTO public.syncmend_job VALUES (2, 'redeliver', 'a280ebe74dd2529bbaa69c96cb9ef1b5', 'redeliver', '', '', '{"version":1}', true, 'done', 1, 1, 1, 'finished', 'Asked again for 0 webhooks.', 1798230515601, 1798230515629, 1798230515601, 1799440115629);
INSERT INTO public.syncmend_job VALUES (1, 'discover', 'b78a99b746d7569b26f92c8181bcf4e4', 'discover', '', '', '{"version":1}', true, 'done', 1, 1, 1, 'finished', 'The App has 1 installation.', 1798230515557, 1798230515639, 1798230515557, 1799440115639);
INSERT INTO public.syncmend_job VALUES (3, 'index', '690155980fb82f7e9f526b7ee146883d', 'repo:1', 'acme/gitops', '', '{"version":1,"repo":{"id":1,"installation":42,"name":"acme/gitops"},"pushed":"2027-01-15T08:00:11Z"}', true, 'done', 1, 1, 1, 'finished', 'It defines 3 apps.', 1798230515635, 1798230515811, 1798230515635, 1799440115811);
INSERT INTO public.syncmend_job VALUES (4, 'alert', '200f2b59caef8d333dfdded15b480fd7', '', '', 'shop', '{"version":1,"evidence":[{"app":"shop","cluster":"https://kubernetes.default.svc","sync":"OutOfSync","health":"Missing"}]}', false, 'waiting', 1, 0, 0, '', '', 1798230515817, 1798230515817, 1798230535817, 1798230539817);

INSERT INTO public.syncmend_mark VALUES ('redeliver', 1798230515617);
INSERT INTO public.syncmend_mark VALUES ('installations', 1798230515638);

INSERT INTO public.syncmend_migration VALUES (1);

INSERT INTO public.syncmend_repo VALUES (1, 42, 'acme/gitops', true, 1800000011000, '13f9409f31e620b3937fb38c880e0bbbbff0880b', '');

SELECT pg_catalog.setval('public.river_job_id_seq', 4, true);

SELECT pg_catalog.setval('public.river_notification_id_seq', 1, false);

SELECT pg_catalog.setval('public.syncmend_job_id_seq', 4, true);

ALTER TABLE ONLY public.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);

ALTER TABLE ONLY public.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);

ALTER TABLE ONLY public.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);

ALTER TABLE ONLY public.syncmend_delivery
    ADD CONSTRAINT syncmend_delivery_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.syncmend_job
    ADD CONSTRAINT syncmend_job_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.syncmend_mark
    ADD CONSTRAINT syncmend_mark_pkey PRIMARY KEY (name);

ALTER TABLE ONLY public.syncmend_migration
    ADD CONSTRAINT syncmend_migration_pkey PRIMARY KEY (version);

ALTER TABLE ONLY public.syncmend_repo
    ADD CONSTRAINT syncmend_repo_pkey PRIMARY KEY (id);

CREATE INDEX river_job_args_index ON public.river_job USING gin (args);

CREATE INDEX river_job_kind ON public.river_job USING btree (kind);

CREATE INDEX river_job_metadata_index ON public.river_job USING gin (metadata);

CREATE INDEX river_job_prioritized_fetching_index ON public.river_job USING btree (state, queue, priority, scheduled_at, id);

CREATE INDEX river_job_state_and_finalized_at_index ON public.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);

CREATE UNIQUE INDEX river_job_unique_idx ON public.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND public.river_job_state_in_bitmask(unique_states, state));

CREATE INDEX river_notification_created_at_idx ON public.river_notification USING btree (created_at);

CREATE INDEX river_notification_topic_id_idx ON public.river_notification USING btree (topic, id);

CREATE INDEX syncmend_app_name ON public.syncmend_app USING btree (name);

CREATE INDEX syncmend_app_pattern ON public.syncmend_app USING btree (pattern) WHERE (pattern <> ''::text);

CREATE INDEX syncmend_app_repo ON public.syncmend_app USING btree (repo_id);

CREATE INDEX syncmend_delivery_expiry ON public.syncmend_delivery USING btree (expires_at);

CREATE INDEX syncmend_delivery_job ON public.syncmend_delivery USING btree (job_id);

CREATE INDEX syncmend_job_expiry ON public.syncmend_job USING btree (state, expires_at);

CREATE INDEX syncmend_job_kind ON public.syncmend_job USING btree (kind, state);

CREATE UNIQUE INDEX syncmend_job_lane ON public.syncmend_job USING btree (lane) WHERE ((state = 'running'::text) AND (lane <> ''::text));

CREATE INDEX syncmend_job_merge ON public.syncmend_job USING btree (merge_key) WHERE (state = 'waiting'::text);

CREATE INDEX syncmend_job_next ON public.syncmend_job USING btree (lane, background, due_at) WHERE (state = 'waiting'::text);

