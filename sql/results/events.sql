CREATE OR REPLACE VIEW results.events AS
SELECT study, (event ->> 'day')::date AS day, event ->> 'time' AS time, event ->> 'label' AS label
FROM work.studies, jsonb_array_elements(definition -> 'events') AS event;

COMMENT ON VIEW results.events IS 'What the study file marks on the time line. One row per study and event.';
COMMENT ON COLUMN results.events.study IS 'The study''s name.';
COMMENT ON COLUMN results.events.day IS 'The day, in the study''s time zone.';
COMMENT ON COLUMN results.events.time IS 'The local time of day, as HH:MM:SS. NULL: the whole day.';
COMMENT ON COLUMN results.events.label IS 'What happened.';
