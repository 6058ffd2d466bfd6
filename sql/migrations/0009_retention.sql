-- A sealed day has lost its raw text and per-account data, and its results are final.
ALTER TABLE published.coverage ADD COLUMN sealed boolean NOT NULL DEFAULT false;
