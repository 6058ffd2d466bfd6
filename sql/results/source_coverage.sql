CREATE OR REPLACE VIEW results.source_coverage AS
SELECT study, day, source, state, posts, reposts, quotes, replies, accounts, off_topic, multi_topic,
    unscored, duplicates, quarantined, hours_covered, sampling_rate, note
FROM published.source_coverage;

COMMENT ON VIEW results.source_coverage IS 'What each source gave. One row per study, day and source.';
COMMENT ON COLUMN results.source_coverage.study IS 'The study''s name.';
COMMENT ON COLUMN results.source_coverage.day IS 'The day, in the study''s time zone.';
COMMENT ON COLUMN results.source_coverage.source IS 'The source''s name in the study file, or its path.';
COMMENT ON COLUMN results.source_coverage.state IS 'complete, partial, no posts, not collected or failed.';
COMMENT ON COLUMN results.source_coverage.posts IS 'The day''s own records other than reposts, on topic or not; quotes and replies are among them. NULL: not collected.';
COMMENT ON COLUMN results.source_coverage.reposts IS 'Plain reposts made that day.';
COMMENT ON COLUMN results.source_coverage.quotes IS 'Posts that quote another.';
COMMENT ON COLUMN results.source_coverage.replies IS 'Posts that reply to another.';
COMMENT ON COLUMN results.source_coverage.accounts IS 'Accounts that posted or reposted.';
COMMENT ON COLUMN results.source_coverage.off_topic IS 'Posts that name no topic.';
COMMENT ON COLUMN results.source_coverage.multi_topic IS 'Posts that name several topics.';
COMMENT ON COLUMN results.source_coverage.unscored IS 'Posts in a language for which the study has no model.';
COMMENT ON COLUMN results.source_coverage.duplicates IS 'Records dropped as copies of another.';
COMMENT ON COLUMN results.source_coverage.quarantined IS 'Records that could not be read.';
COMMENT ON COLUMN results.source_coverage.hours_covered IS 'Hours of the day outside holes in the collection.';
COMMENT ON COLUMN results.source_coverage.sampling_rate IS 'Fraction of the matching posts that was collected. NULL: unknown.';
COMMENT ON COLUMN results.source_coverage.note IS 'Why the state is not complete.';
