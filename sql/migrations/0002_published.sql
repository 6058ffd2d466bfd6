-- What passed the checks. Analysts read it through the views in `results`, whose comments define the columns.
CREATE SCHEMA published;
CREATE SCHEMA results;

-- fingerprint covers the day's records and settings; recipe covers its settings alone.
-- Both are NULL for a day that has only ever failed.
CREATE TABLE published.coverage (
    study text NOT NULL,
    day date NOT NULL,
    state text NOT NULL,
    posts bigint,
    reposts bigint,
    quotes bigint,
    replies bigint,
    accounts bigint,
    off_topic bigint,
    multi_topic bigint,
    unscored bigint,
    duplicates bigint,
    quarantined bigint,
    hours_covered double precision,
    sampling_rate double precision,
    note text,
    fingerprint text,
    recipe text,
    PRIMARY KEY (study, day)
);

CREATE TABLE published.source_coverage (
    study text NOT NULL,
    day date NOT NULL,
    source text NOT NULL,
    state text NOT NULL,
    posts bigint,
    reposts bigint,
    quotes bigint,
    replies bigint,
    accounts bigint,
    off_topic bigint,
    multi_topic bigint,
    unscored bigint,
    duplicates bigint,
    quarantined bigint,
    hours_covered double precision,
    sampling_rate double precision,
    note text,
    PRIMARY KEY (study, day, source)
);

CREATE TABLE published.posts (
    study text NOT NULL,
    day date NOT NULL,
    time timestamptz NOT NULL,
    influence double precision NOT NULL,
    platform text NOT NULL,
    post text NOT NULL,
    language text NOT NULL,
    sentiment text,
    topics text[] NOT NULL,
    text text NOT NULL
);
CREATE INDEX ON published.posts (study, day);

CREATE TABLE published.influencers (
    study text NOT NULL,
    day date NOT NULL,
    rank integer NOT NULL,
    platform text NOT NULL,
    account text NOT NULL,
    handle text,
    influence double precision NOT NULL,
    followers bigint,
    verified boolean,
    PRIMARY KEY (study, day, rank)
);

-- `step` is the writer, which replaces only its own rows.
CREATE TABLE published.estimates (
    study text NOT NULL,
    step text NOT NULL,
    span text NOT NULL CHECK (span IN ('day', 'period', 'range')),
    first_day date NOT NULL,
    last_day date NOT NULL,
    days integer NOT NULL DEFAULT 1,
    method text NOT NULL,
    platform text NOT NULL,
    language text NOT NULL,
    topic text NOT NULL,
    basis text NOT NULL CHECK (basis IN ('tone', 'seeds', 'labels', 'audit')),
    unit text NOT NULL CHECK (unit IN ('account', 'post')),
    posts bigint,
    accounts bigint,
    favor double precision,
    against double precision,
    neutral double precision,
    margin double precision,
    low double precision,
    high double precision,
    contest_accounts bigint,
    share double precision,
    undecided double precision,
    share_margin double precision,
    share_low double precision,
    share_high double precision,
    PRIMARY KEY (study, span, first_day, last_day, method, platform, language, topic)
);
CREATE INDEX ON published.estimates (study, method, span);

CREATE TABLE published.checks (
    study text NOT NULL,
    day date NOT NULL,
    step text NOT NULL,
    expectation text NOT NULL,
    passed boolean NOT NULL,
    blocking boolean NOT NULL,
    observed double precision,
    meaning text NOT NULL,
    PRIMARY KEY (study, day, step, expectation)
);
