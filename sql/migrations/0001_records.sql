-- What was collected, and what the steps made of it.
CREATE SCHEMA work;

CREATE TABLE work.schema_digest (digest text NOT NULL);

CREATE TABLE work.studies (
    study text PRIMARY KEY,
    definition jsonb NOT NULL,
    -- The same with its topics in their order, which jsonb loses. Forgetting publishes days from it.
    definition_text text NOT NULL,
    folder text NOT NULL
);

-- A batch is one file or one API reply. Every record that was read is stored, quarantined or skipped.
CREATE TABLE work.batches (
    batch bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    study text NOT NULL REFERENCES work.studies,
    source text NOT NULL,
    origin text NOT NULL,
    signature text NOT NULL,
    digest text NOT NULL,
    settings text NOT NULL,
    read bigint NOT NULL DEFAULT 0,
    skipped jsonb NOT NULL DEFAULT '{}',
    collected_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON work.batches (study, source, origin);

-- Records as they were read, duplicates included. A context record is an original that a repost or
-- quote embeds; its seen_at is that record's time. There is no foreign key, which would slow COPY.
CREATE TABLE work.records (
    batch bigint NOT NULL,
    seen_at timestamptz NOT NULL,
    time timestamptz,
    likes bigint,
    shares bigint,
    comments bigint,
    followers bigint,
    context boolean NOT NULL,
    verified boolean,
    platform text NOT NULL,
    id text NOT NULL,
    author text,
    handle text,
    language text,
    repost_of text,
    quote_of text,
    reply_to text,
    url text,
    text text
);
CREATE INDEX ON work.records (batch, seen_at);

-- seen_at is the bad record's own time or, where that is unreadable, its neighbour's in the file.
CREATE TABLE work.quarantine (
    batch bigint NOT NULL REFERENCES work.batches ON DELETE CASCADE,
    line bigint NOT NULL,
    seen_at timestamptz NOT NULL,
    reason text NOT NULL,
    record text NOT NULL
);
CREATE INDEX ON work.quarantine (batch);

-- A batch by quarter of an hour. Every time zone's days are whole quarters, so a day's
-- fingerprint comes from here without a look at its records.
CREATE TABLE work.quarters (
    batch bigint NOT NULL REFERENCES work.batches ON DELETE CASCADE,
    study text NOT NULL,
    quarter timestamptz NOT NULL,
    records bigint NOT NULL,
    quarantined bigint NOT NULL,
    checksum numeric NOT NULL,
    PRIMARY KEY (batch, quarter)
);
CREATE INDEX ON work.quarters (study, quarter);

-- What a source says of a day, where it can know. An archive cannot: its state is read off its records.
CREATE TABLE work.collections (
    study text NOT NULL REFERENCES work.studies,
    day date NOT NULL,
    source text NOT NULL,
    state text NOT NULL CHECK (state IN ('complete', 'partial', 'not collected', 'failed')),
    sampling_rate double precision,
    note text,
    PRIMARY KEY (study, day, source)
);

-- A step keeps at most two outputs for a day: the published one and a newer one.
CREATE TABLE work.outputs (
    output bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    study text NOT NULL REFERENCES work.studies,
    day date NOT NULL,
    step text NOT NULL,
    fingerprint text NOT NULL,
    summary jsonb NOT NULL,
    published boolean NOT NULL DEFAULT false,
    UNIQUE (study, day, step, fingerprint)
);

-- An output's frames, as Parquet in parts.
CREATE TABLE work.frames (
    output bigint NOT NULL REFERENCES work.outputs ON DELETE CASCADE,
    name text NOT NULL,
    part integer NOT NULL,
    parquet bytea NOT NULL,
    PRIMARY KEY (output, name, part)
);
ALTER TABLE work.frames ALTER parquet SET STORAGE EXTERNAL;

-- What made each result that spans days.
CREATE TABLE work.settled (
    study text NOT NULL REFERENCES work.studies,
    result text NOT NULL,
    fingerprint text NOT NULL,
    PRIMARY KEY (study, result)
);

CREATE TABLE work.models (
    digest text PRIMARY KEY,
    card jsonb NOT NULL,
    data bytea NOT NULL
);

CREATE TABLE work.model_versions (
    name text NOT NULL,
    version integer NOT NULL,
    digest text NOT NULL REFERENCES work.models,
    trained_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (name, version)
);
