-- The period's headline by inferred gender. No table holds the gender of a post or an account.
CREATE TABLE published.gender (
    study text NOT NULL,
    first_day date NOT NULL,
    last_day date NOT NULL,
    topic text NOT NULL,
    gender text NOT NULL CHECK (gender IN ('female', 'male')),
    basis text NOT NULL,
    accounts bigint,
    share double precision,
    margin double precision,
    accuracy double precision,
    PRIMARY KEY (study, topic, gender)
);
