-- What the collectors keep, and what must stay forgotten.
ALTER TABLE work.batches ADD COLUMN warnings text[] NOT NULL DEFAULT '{}';

ALTER TABLE work.collections
    ADD COLUMN whole_day boolean NOT NULL DEFAULT false,        -- every hour was searched, so a silence is no hole
    ADD COLUMN selected_reposts boolean NOT NULL DEFAULT false; -- reposts were fetched for chosen posts only

-- The latest pass of a collector over a day. `spent` adds up all its passes.
CREATE TABLE work.passes (
    study text NOT NULL REFERENCES work.studies,
    source text NOT NULL,
    day date NOT NULL,
    scope text NOT NULL,                -- a fingerprint of what was asked for
    started_at timestamptz NOT NULL,
    after_reply bigint NOT NULL,        -- the replies up to this one are of earlier passes
    refresh boolean NOT NULL,           -- an earlier pass asked for the same, after the day's end
    finished_with text,                 -- a fingerprint of the source's settings; NULL: unfinished
    report jsonb,                       -- its row of work.collections, once this scope has been finished
    spent bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (study, source, day)
);

-- How far a pass has come with each of its listings. Keys are hashes.
CREATE TABLE work.checkpoints (
    study text NOT NULL,
    source text NOT NULL,
    day date NOT NULL,
    key text NOT NULL,
    value jsonb NOT NULL,
    PRIMARY KEY (study, source, day, key),
    FOREIGN KEY (study, source, day) REFERENCES work.passes ON DELETE CASCADE
);

-- API replies, kept before they are parsed. One that lists a post's comments or reposters names that `post`.
CREATE TABLE work.replies (
    reply bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    study text NOT NULL,
    source text NOT NULL,
    day date NOT NULL,
    platform text NOT NULL,
    kind text NOT NULL CHECK (kind IN ('posts', 'comments', 'reposters')),
    post text,
    post_time timestamptz,
    body text NOT NULL,
    FOREIGN KEY (study, source, day) REFERENCES work.passes ON DELETE CASCADE
);
CREATE INDEX ON work.replies (study, source, day, reply);

-- A rate limit holds for all of a source's days, whichever task ran into it.
CREATE TABLE work.pauses (
    study text NOT NULL REFERENCES work.studies,
    source text NOT NULL,
    until timestamptz NOT NULL,
    PRIMARY KEY (study, source)
);

-- Published days whose records have changed since. Collecting reports them until they are published again.
CREATE TABLE work.changed_days (
    study text NOT NULL REFERENCES work.studies,
    day date NOT NULL,
    PRIMARY KEY (study, day)
);

-- The SHA-256 of each forgotten post id, account id and lower-case handle. They hold for every study.
CREATE TABLE work.tombstones (
    hash bytea NOT NULL,
    kind text NOT NULL CHECK (kind IN ('post', 'account', 'handle')),
    platform text NOT NULL,
    PRIMARY KEY (hash, kind, platform)
);

CREATE FUNCTION work.tombstone(identifier text) RETURNS bytea LANGUAGE sql STABLE PARALLEL SAFE
    AS $$ SELECT sha256(convert_to(identifier, 'UTF8')) $$;

-- Deletion notices that have a tombstone and are still to be erased from what was stored earlier.
CREATE TABLE work.notices (
    platform text NOT NULL,
    post text NOT NULL
);
