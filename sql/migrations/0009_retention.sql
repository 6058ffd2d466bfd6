-- A sealed day has lost its raw text and per-account data, and its results are final.
ALTER TABLE published.coverage ADD COLUMN sealed boolean NOT NULL DEFAULT false;

-- When a day's raw data was first held. Retention counts from then, so that a past election can be backfilled.
CREATE TABLE work.held_days (
    study text NOT NULL REFERENCES work.studies,
    day date NOT NULL,
    since timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (study, day)
);
