CREATE OR REPLACE VIEW results.daily_stance AS
SELECT study, first_day AS day, topic, favor, against, neutral, accounts, posts, basis, unit, margin,
    seed_low, seed_high, note
FROM published.estimates
WHERE span = 'day' AND method = 'combined' AND platform = 'all' AND language = 'all';

COMMENT ON VIEW results.daily_stance IS 'The headline stance. One row per study, day and topic; none for a day without records.';
COMMENT ON COLUMN results.daily_stance.study IS 'The study''s name.';
COMMENT ON COLUMN results.daily_stance.day IS 'The day, in the study''s time zone.';
COMMENT ON COLUMN results.daily_stance.topic IS 'The topic''s name in the study file.';
COMMENT ON COLUMN results.daily_stance.favor IS 'Fraction in favor of the topic (positive, where the basis is tone). NULL: too few accounts.';
COMMENT ON COLUMN results.daily_stance.against IS 'Fraction against the topic (negative, where the basis is tone). NULL: too few accounts.';
COMMENT ON COLUMN results.daily_stance.neutral IS 'Fraction on neither side. NULL: too few accounts.';
COMMENT ON COLUMN results.daily_stance.accounts IS 'Accounts that the figure rests on, each counted once (posts, where the unit is post).';
COMMENT ON COLUMN results.daily_stance.posts IS 'Posts on the topic that the figure rests on.';
COMMENT ON COLUMN results.daily_stance.basis IS 'What the figure rests on: tone, seeds, labels or audit.';
COMMENT ON COLUMN results.daily_stance.unit IS 'What is counted: account, or post where authors are pages or anonymous.';
COMMENT ON COLUMN results.daily_stance.margin IS 'Half the width of the 95% interval of favor, from sampling noise alone. It does not cover bias.';
COMMENT ON COLUMN results.daily_stance.seed_low IS 'The lowest favor that leaving one seed out gives. NULL: the figure rests on no seeds, or none can be spared.';
COMMENT ON COLUMN results.daily_stance.seed_high IS 'The highest favor that leaving one seed out gives.';
COMMENT ON COLUMN results.daily_stance.note IS 'Why the basis is tone although the study has seeds, which seeds were set aside, or whom the seeds miss.';
