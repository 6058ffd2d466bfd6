CREATE OR REPLACE VIEW results.checks AS
SELECT study, day, step, expectation, passed, blocking, observed, meaning
FROM published.checks;

COMMENT ON VIEW results.checks IS 'The latest outcome of each check. One row per study, day, step and expectation.';
COMMENT ON COLUMN results.checks.study IS 'The study''s name.';
COMMENT ON COLUMN results.checks.day IS 'The day, in the study''s time zone.';
COMMENT ON COLUMN results.checks.step IS 'The step that ran the check.';
COMMENT ON COLUMN results.checks.expectation IS 'The check''s name, as `warn_only` takes it.';
COMMENT ON COLUMN results.checks.passed IS 'Whether it held.';
COMMENT ON COLUMN results.checks.blocking IS 'Whether a failure stops the day from being published.';
COMMENT ON COLUMN results.checks.observed IS 'The value measured or, for a check on rows, the number of rows at fault.';
COMMENT ON COLUMN results.checks.meaning IS 'What was expected.';
