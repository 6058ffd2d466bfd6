-- Where each account stood on each day, by the method `combined`. `settle` writes it.
-- One row per day, voter and topic that the voter was active on that day. A voter is an account, or a post where
-- `unit` is 'post'; both are written platform:id.
--
-- Over a range of days a voter counts once:
--   1. If a topic has rows with a basis other than 'tone' in the range, its 'tone' rows count as undecided.
--   2. A voter's side on a topic is that of its last day with side <> 0, else 0. Its choice in a contest is that of
--      its last day with a choice, else none. Its language is that of its last day.
--   3. Units are never pooled: where a group has both, the accounts stand for it.
CREATE TABLE work.account_days (
    study text NOT NULL,
    day date NOT NULL,
    score real NOT NULL,            -- the evidence for favor over against; its scale depends on the basis
    influence real NOT NULL,        -- the voter's rank in the day's graph
    posts integer NOT NULL,         -- its posts of the day on the topic, reposts apart
    side smallint NOT NULL CHECK (side BETWEEN -1 AND 1),
    lockstep boolean NOT NULL,
    voter text NOT NULL,
    unit text NOT NULL,
    platform text NOT NULL,
    language text NOT NULL,
    topic text NOT NULL,
    basis text NOT NULL,
    choice text,                    -- the rival it backs, the same on all its rows of the day; NULL: none
    -- One character per seed of the study, as opinion/votes.py packs them: whether the voter used the seed that
    -- day, and its side and choice had the seed been left out.
    seeds_used text NOT NULL,
    sides_without text NOT NULL,
    choices_without text NOT NULL
);
CREATE INDEX ON work.account_days (study, day);

-- An audit freezes a range's voters, their random order and the model's guesses. `topic` is NULL for a contest.
CREATE TABLE work.audits (
    audit text PRIMARY KEY,
    study text NOT NULL REFERENCES work.studies,
    topic text,
    first_day date NOT NULL,
    last_day date NOT NULL,
    days integer NOT NULL,
    unit text NOT NULL,
    answers text[] NOT NULL,
    strata jsonb NOT NULL           -- how many voters the model put in each stratum
);

-- The head of an audit's random order. `labels` maps each labeller to an answer. `voter` is an account or a post,
-- and `day` its first day in the range, so that sealing that day erases it.
CREATE TABLE work.audit_voters (
    audit text NOT NULL REFERENCES work.audits ON DELETE CASCADE,
    study text NOT NULL,
    day date NOT NULL,
    position integer NOT NULL,
    voter text NOT NULL,
    stratum integer NOT NULL,
    labels jsonb NOT NULL DEFAULT '{}',
    PRIMARY KEY (audit, position)
);

ALTER TABLE published.estimates
    ADD COLUMN seed_low double precision,
    ADD COLUMN seed_high double precision,
    ADD COLUMN share_seed_low double precision,
    ADD COLUMN share_seed_high double precision,
    ADD COLUMN note text;

CREATE TABLE published.seeds (
    study text NOT NULL,
    span text NOT NULL CHECK (span IN ('day', 'period')),
    first_day date NOT NULL,
    last_day date NOT NULL,
    topic text NOT NULL,
    side text NOT NULL CHECK (side IN ('favor', 'against')),
    seed text NOT NULL,
    accounts bigint NOT NULL,
    agreement double precision,
    without double precision,
    PRIMARY KEY (study, span, first_day, last_day, topic, side, seed)
);

CREATE TABLE published.changes (
    study text NOT NULL,
    day date NOT NULL,
    previous_day date NOT NULL,
    topic text NOT NULL,
    basis text NOT NULL,
    before double precision NOT NULL,
    after double precision NOT NULL,
    margin double precision NOT NULL,
    switchers double precision,
    arrivals double precision,
    departures double precision,
    stayed bigint NOT NULL,
    switched bigint NOT NULL,
    arrived bigint NOT NULL,
    departed bigint NOT NULL,
    platform_shift double precision NOT NULL,
    mix_changed boolean NOT NULL,
    PRIMARY KEY (study, day, topic)
);
