CREATE OR REPLACE VIEW results.terms AS
SELECT study, day, term, accounts, share
FROM published.terms;

COMMENT ON VIEW results.terms IS 'The 500 words and hashtags that most authors used each day, if at least 3 did. One row per study, day and term.';
COMMENT ON COLUMN results.terms.study IS 'The study''s name.';
COMMENT ON COLUMN results.terms.day IS 'The day, in the study''s time zone.';
COMMENT ON COLUMN results.terms.term IS 'The word or hashtag, in lower case.';
COMMENT ON COLUMN results.terms.accounts IS 'Accounts that wrote it, reposts apart (posts, where authors are pages or anonymous).';
COMMENT ON COLUMN results.terms.share IS 'Their fraction of the day''s authors.';
