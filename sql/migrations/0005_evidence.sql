-- Each day's best posts for each side, and its keyterms. `settle` writes both.
-- `post` is the id on `platform`, and `text` and `sentence` are raw text. Neither table holds an account.
CREATE TABLE published.evidence (
    study text NOT NULL,
    day date NOT NULL,
    topic text NOT NULL,
    stance text NOT NULL CHECK (stance IN ('favor', 'against')),
    rank integer NOT NULL,
    platform text NOT NULL,
    post text NOT NULL,
    time timestamptz NOT NULL,
    score double precision NOT NULL,
    copies bigint NOT NULL,
    method text NOT NULL,
    basis text NOT NULL CHECK (basis IN ('tone', 'seeds', 'labels')),
    url text,
    sentence text NOT NULL,
    text text NOT NULL,
    PRIMARY KEY (study, day, topic, stance, rank)
);

CREATE TABLE published.keyterms (
    study text NOT NULL,
    day date NOT NULL,
    topic text NOT NULL,
    stance text NOT NULL CHECK (stance IN ('favor', 'against')),
    rank integer NOT NULL,
    term text NOT NULL,
    score double precision NOT NULL,
    leaning double precision NOT NULL,
    posts bigint NOT NULL,
    PRIMARY KEY (study, day, topic, stance, rank)
);

ALTER TABLE published.posts ADD COLUMN influence_from text NOT NULL DEFAULT 'reposts';
ALTER TABLE published.influencers ADD COLUMN influence_from text NOT NULL DEFAULT 'reposts';
