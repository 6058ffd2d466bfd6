CREATE OR REPLACE VIEW results.coverage AS
SELECT study, day, state, posts, reposts, quotes, replies, accounts, off_topic, multi_topic, unscored,
    duplicates, quarantined, hours_covered, sampling_rate, note, sealed
FROM published.coverage;

COMMENT ON VIEW results.coverage IS 'What each day is made of. One row per study and day that has run.';
COMMENT ON COLUMN results.coverage.study IS 'The study''s name.';
COMMENT ON COLUMN results.coverage.day IS 'The day, in the study''s time zone.';
COMMENT ON COLUMN results.coverage.state IS 'complete, partial, too few, no posts, not collected or failed. A failed day keeps its last good result.';
COMMENT ON COLUMN results.coverage.posts IS 'The day''s own records other than reposts, on topic or not; quotes and replies are among them. NULL: not collected.';
COMMENT ON COLUMN results.coverage.reposts IS 'Plain reposts made that day.';
COMMENT ON COLUMN results.coverage.quotes IS 'Posts that quote another.';
COMMENT ON COLUMN results.coverage.replies IS 'Posts that reply to another.';
COMMENT ON COLUMN results.coverage.accounts IS 'Accounts that posted or reposted.';
COMMENT ON COLUMN results.coverage.off_topic IS 'Posts that name no topic.';
COMMENT ON COLUMN results.coverage.multi_topic IS 'Posts that name several topics.';
COMMENT ON COLUMN results.coverage.unscored IS 'Posts in a language for which the study has no model.';
COMMENT ON COLUMN results.coverage.duplicates IS 'Records dropped as copies of another.';
COMMENT ON COLUMN results.coverage.quarantined IS 'Records that could not be read.';
COMMENT ON COLUMN results.coverage.hours_covered IS 'Hours of the day outside holes in the collection.';
COMMENT ON COLUMN results.coverage.sampling_rate IS 'Fraction of the matching posts that was collected. NULL: unknown.';
COMMENT ON COLUMN results.coverage.note IS 'Why the state is not complete.';
COMMENT ON COLUMN results.coverage.sealed IS 'Whether retention has erased the day''s raw text and accounts. Its results are then final.';
