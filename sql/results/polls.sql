CREATE OR REPLACE VIEW results.polls AS
SELECT study, day, topic, share
FROM published.polls;

COMMENT ON VIEW results.polls IS 'The polls in the file that the study''s `polls` names. One row per study, day and topic.';
COMMENT ON COLUMN results.polls.study IS 'The study''s name.';
COMMENT ON COLUMN results.polls.day IS 'The poll''s date.';
COMMENT ON COLUMN results.polls.topic IS 'The topic''s name in the study file.';
COMMENT ON COLUMN results.polls.share IS 'The topic''s share among the rivals or, outside a contest, favor / (favor + against).';
