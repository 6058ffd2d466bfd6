CREATE OR REPLACE VIEW results.changes AS
SELECT study, day, previous_day, topic, basis, before, after, after - before AS change, margin, switchers, arrivals,
    departures, stayed, switched, arrived, departed, platform_shift, mix_changed
FROM published.changes;

COMMENT ON VIEW results.changes IS 'Why the headline moved since the day with records before. One row per study, day and topic; none where either day has too few decided accounts or the basis changed.';
COMMENT ON COLUMN results.changes.study IS 'The study''s name.';
COMMENT ON COLUMN results.changes.day IS 'The later day.';
COMMENT ON COLUMN results.changes.previous_day IS 'The day it is compared with.';
COMMENT ON COLUMN results.changes.topic IS 'The topic''s name in the study file.';
COMMENT ON COLUMN results.changes.basis IS 'What both figures rest on: tone, seeds or labels.';
COMMENT ON COLUMN results.changes.before IS 'The topic''s share of the decided accounts on previous_day. Outside a contest, favor / (favor + against).';
COMMENT ON COLUMN results.changes.after IS 'The same on day.';
COMMENT ON COLUMN results.changes.change IS 'after - before, which is switchers + arrivals + departures.';
COMMENT ON COLUMN results.changes.margin IS 'Half the width of the 95% interval of change, from sampling noise alone.';
COMMENT ON COLUMN results.changes.switchers IS 'The change among the accounts decided on both days. NULL: there are none.';
COMMENT ON COLUMN results.changes.arrivals IS 'The part due to accounts decided only on day. NULL: no account stayed.';
COMMENT ON COLUMN results.changes.departures IS 'The part due to accounts decided only on previous_day. NULL: no account stayed.';
COMMENT ON COLUMN results.changes.stayed IS 'Accounts decided on both days.';
COMMENT ON COLUMN results.changes.switched IS 'Those of them that moved to or from this topic''s side.';
COMMENT ON COLUMN results.changes.arrived IS 'Accounts decided only on day.';
COMMENT ON COLUMN results.changes.departed IS 'Accounts decided only on previous_day.';
COMMENT ON COLUMN results.changes.platform_shift IS 'The fraction of accounts that would have to change platform for both days to have one mix.';
COMMENT ON COLUMN results.changes.mix_changed IS 'Whether platform_shift is over 0.1, so that the change may be one in what was collected.';
