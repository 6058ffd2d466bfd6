CREATE OR REPLACE VIEW results.studies AS
SELECT study, definition ->> 'timezone' AS timezone, (definition ->> 'start')::date AS starts,
    (definition ->> 'end')::date AS ends, topics,
    (definition ->> 'contest')::boolean AND cardinality(topics) > 1 AS contest,
    (definition ->> 'min_accounts')::integer AS min_accounts,
    (definition -> 'alerts' ->> 'min_shift')::double precision AS min_shift
FROM work.studies,
    LATERAL (SELECT ARRAY(SELECT jsonb_object_keys(definition -> 'topics') ORDER BY 1) AS topics) AS named;

COMMENT ON VIEW results.studies IS 'Each study as it was last run. One row per study.';
COMMENT ON COLUMN results.studies.study IS 'The study''s name.';
COMMENT ON COLUMN results.studies.timezone IS 'Where its days begin and end.';
COMMENT ON COLUMN results.studies.starts IS 'Its first day.';
COMMENT ON COLUMN results.studies.ends IS 'Its last day. NULL: it runs on.';
COMMENT ON COLUMN results.studies.topics IS 'Its topics, by name.';
COMMENT ON COLUMN results.studies.contest IS 'Whether the topics are rivals.';
COMMENT ON COLUMN results.studies.min_accounts IS 'A group with fewer accounts than this gets a count and no figure.';
COMMENT ON COLUMN results.studies.min_shift IS 'A change from one day to the next that is smaller than this is never called a shift.';
