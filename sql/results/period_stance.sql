CREATE OR REPLACE VIEW results.period_stance AS
SELECT study, first_day, last_day, days, topic, favor, against, neutral, accounts, posts, basis, unit,
    margin, low, high, seed_low, seed_high, note
FROM (
    -- An audit of the period's own days takes the model's place.
    SELECT DISTINCT ON (study, topic) * FROM published.estimates
    WHERE (span, method) IN (('period', 'combined'), ('range', 'audit')) AND platform = 'all' AND language = 'all'
        AND accounts IS NOT NULL
        AND (study, first_day, last_day) IN (
            SELECT study, first_day, last_day FROM published.estimates WHERE span = 'period' AND method = 'combined')
    ORDER BY study, topic, method = 'audit' DESC
) AS best;

COMMENT ON VIEW results.period_stance IS 'The headline stance over the whole study, or its last 30 days if it has no end. One row per study and topic.';
COMMENT ON COLUMN results.period_stance.study IS 'The study''s name.';
COMMENT ON COLUMN results.period_stance.first_day IS 'The first day that the figure rests on.';
COMMENT ON COLUMN results.period_stance.last_day IS 'The last day that the figure rests on.';
COMMENT ON COLUMN results.period_stance.days IS 'How many days the figure rests on. Days not collected, or published under other settings, are left out.';
COMMENT ON COLUMN results.period_stance.topic IS 'The topic''s name in the study file.';
COMMENT ON COLUMN results.period_stance.favor IS 'Fraction in favor of the topic (positive, where the basis is tone). NULL: too few accounts.';
COMMENT ON COLUMN results.period_stance.against IS 'Fraction against the topic (negative, where the basis is tone). NULL: too few accounts.';
COMMENT ON COLUMN results.period_stance.neutral IS 'Fraction on neither side. NULL: too few accounts.';
COMMENT ON COLUMN results.period_stance.accounts IS 'Accounts that the figure rests on, each counted once (posts, where the unit is post).';
COMMENT ON COLUMN results.period_stance.posts IS 'Posts on the topic that the figure rests on.';
COMMENT ON COLUMN results.period_stance.basis IS 'What the figure rests on: tone, seeds, labels or audit.';
COMMENT ON COLUMN results.period_stance.unit IS 'What is counted: account, or post where authors are pages or anonymous.';
COMMENT ON COLUMN results.period_stance.margin IS 'Half the width of the 95% interval of favor, from sampling noise alone. It does not cover bias.';
COMMENT ON COLUMN results.period_stance.low IS 'Lower 95% bound of favor among the accounts collected. NULL unless the range was audited.';
COMMENT ON COLUMN results.period_stance.high IS 'Upper 95% bound of favor among the accounts collected. NULL unless the range was audited.';
COMMENT ON COLUMN results.period_stance.seed_low IS 'The lowest favor that leaving one seed out gives. NULL: the figure rests on no seeds, or none can be spared.';
COMMENT ON COLUMN results.period_stance.seed_high IS 'The highest favor that leaving one seed out gives.';
COMMENT ON COLUMN results.period_stance.note IS 'Why the basis is tone although the study has seeds, which seeds were set aside, or whom the seeds miss.';
