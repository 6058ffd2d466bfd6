CREATE OR REPLACE VIEW results.period_contest AS
SELECT study, first_day, last_day, days, topic, share, undecided, contest_accounts AS accounts, basis,
    unit, share_margin AS margin, share_low AS low, share_high AS high, share_seed_low AS seed_low,
    share_seed_high AS seed_high, note
FROM (
    -- An audit of the period's own days takes the model's place.
    SELECT DISTINCT ON (study, topic) * FROM published.estimates
    WHERE (span, method) IN (('period', 'combined'), ('range', 'audit')) AND platform = 'all' AND language = 'all'
        AND contest_accounts IS NOT NULL
        AND (study, first_day, last_day) IN (
            SELECT study, first_day, last_day FROM published.estimates WHERE span = 'period' AND method = 'combined')
    ORDER BY study, topic, method = 'audit' DESC
) AS best;

COMMENT ON VIEW results.period_contest IS 'The headline shares over the whole study, or its last 30 days if it has no end. One row per study and topic.';
COMMENT ON COLUMN results.period_contest.study IS 'The study''s name.';
COMMENT ON COLUMN results.period_contest.first_day IS 'The first day that the figure rests on.';
COMMENT ON COLUMN results.period_contest.last_day IS 'The last day that the figure rests on.';
COMMENT ON COLUMN results.period_contest.days IS 'How many days the figure rests on. Days not collected, or published under other settings, are left out.';
COMMENT ON COLUMN results.period_contest.topic IS 'The topic''s name in the study file.';
COMMENT ON COLUMN results.period_contest.share IS 'The topic''s share of the decided accounts; shares sum to 1. NULL: too few accounts, or none decided.';
COMMENT ON COLUMN results.period_contest.undecided IS 'Fraction of the accounts that favor no one topic. NULL: too few accounts.';
COMMENT ON COLUMN results.period_contest.accounts IS 'Accounts in the whole contest, decided or not (posts, where the unit is post).';
COMMENT ON COLUMN results.period_contest.basis IS 'What the figure rests on: tone, seeds, labels or audit.';
COMMENT ON COLUMN results.period_contest.unit IS 'What is counted: account, or post where authors are pages or anonymous.';
COMMENT ON COLUMN results.period_contest.margin IS 'Half the width of the 95% interval of share, from sampling noise alone. It does not cover bias.';
COMMENT ON COLUMN results.period_contest.low IS 'Lower 95% bound of share among the accounts collected. NULL unless the range was audited.';
COMMENT ON COLUMN results.period_contest.high IS 'Upper 95% bound of share among the accounts collected. NULL unless the range was audited.';
COMMENT ON COLUMN results.period_contest.seed_low IS 'The lowest share that leaving one seed out gives. NULL: the figure rests on no seeds, or none can be spared.';
COMMENT ON COLUMN results.period_contest.seed_high IS 'The highest share that leaving one seed out gives.';
COMMENT ON COLUMN results.period_contest.note IS 'Why the basis is tone although the study has seeds, which seeds were set aside, or whom the seeds miss.';
