CREATE OR REPLACE VIEW results.hourly_volume AS
SELECT study, day, hour, posts, reposts
FROM published.hourly_volume;

COMMENT ON VIEW results.hourly_volume IS 'What was collected in each hour, on topic or not. One row per study and hour that has records.';
COMMENT ON COLUMN results.hourly_volume.study IS 'The study''s name.';
COMMENT ON COLUMN results.hourly_volume.day IS 'The day, in the study''s time zone.';
COMMENT ON COLUMN results.hourly_volume.hour IS 'The start of the hour.';
COMMENT ON COLUMN results.hourly_volume.posts IS 'Records other than reposts.';
COMMENT ON COLUMN results.hourly_volume.reposts IS 'Plain reposts.';
