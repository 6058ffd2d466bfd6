CREATE OR REPLACE VIEW results.keyterms AS
SELECT study, day, topic, stance, rank, term, score, leaning, posts
FROM published.keyterms;

COMMENT ON VIEW results.keyterms IS 'The words and hashtags that each side uses around the keywords and seeds. One row per study, day, topic, side and term.';
COMMENT ON COLUMN results.keyterms.study IS 'The study''s name.';
COMMENT ON COLUMN results.keyterms.day IS 'The day, in the study''s time zone.';
COMMENT ON COLUMN results.keyterms.topic IS 'The topic.';
COMMENT ON COLUMN results.keyterms.stance IS 'favor or against.';
COMMENT ON COLUMN results.keyterms.rank IS 'The term''s place on its side that day; 1 is the most central.';
COMMENT ON COLUMN results.keyterms.term IS 'The word or hashtag, as it was most often written. Never a keyword, seed or handle.';
COMMENT ON COLUMN results.keyterms.score IS 'Its PageRank among the side''s terms, where the first has 1.';
COMMENT ON COLUMN results.keyterms.leaning IS 'What the posts taught about it: above 0 is favor, below 0 against. It is what the term adds to a typical post''s score, where a seed weighs 1.';
COMMENT ON COLUMN results.keyterms.posts IS 'The side''s posts of the day that use it.';
