-- What the page shows and could not compute within a second. `settle` writes it, a day or a week at a time.

-- Figures by hour or by week. `day` is the hour's day, or the week's Monday.
CREATE TABLE published.series (
    study text NOT NULL,
    grain text NOT NULL CHECK (grain IN ('hour', 'week')),
    day date NOT NULL,
    hour timestamptz,
    days integer,
    topic text NOT NULL,
    basis text NOT NULL,
    unit text NOT NULL,
    accounts bigint NOT NULL,
    favor double precision,
    against double precision,
    neutral double precision,
    margin double precision,
    contest_accounts bigint,
    share double precision,
    undecided double precision,
    share_margin double precision
);
CREATE INDEX ON published.series (study, grain, day);

CREATE TABLE published.hourly_volume (
    study text NOT NULL,
    day date NOT NULL,
    hour timestamptz NOT NULL,
    posts bigint NOT NULL,
    reposts bigint NOT NULL,
    PRIMARY KEY (study, day, hour)
);

-- No term is a handle, and each was used by several accounts.
CREATE TABLE published.terms (
    study text NOT NULL,
    day date NOT NULL,
    term text NOT NULL,
    accounts bigint NOT NULL,
    share double precision NOT NULL,
    PRIMARY KEY (study, day, term)
);

-- Copies of rows of published.posts: `post` is the id on `platform`, and `text` is raw text.
CREATE TABLE published.top_posts (
    study text NOT NULL,
    day date NOT NULL,
    rank integer NOT NULL,
    platform text NOT NULL,
    post text NOT NULL,
    text text NOT NULL,
    url text,
    reposts bigint NOT NULL,
    PRIMARY KEY (study, day, rank)
);

-- A week's repost communities. `day` is the Monday. The map's dots are accounts, without their names or ids.
CREATE TABLE published.communities (
    study text NOT NULL,
    day date NOT NULL,
    community integer NOT NULL,
    accounts bigint NOT NULL,
    share double precision NOT NULL,
    hashtags jsonb NOT NULL,
    drawing jsonb NOT NULL,
    PRIMARY KEY (study, day, community)
);

-- The alerts that were sent, so that none is sent twice.
CREATE TABLE work.alerts (
    study text NOT NULL REFERENCES work.studies,
    day date NOT NULL,
    kind text NOT NULL,
    sent_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (study, day, kind)
);

CREATE TABLE published.polls (
    study text NOT NULL,
    day date NOT NULL,
    topic text NOT NULL,
    share double precision NOT NULL
);
