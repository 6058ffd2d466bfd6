CREATE OR REPLACE VIEW results.daily_contest AS
SELECT study, first_day AS day, topic, share, undecided, contest_accounts AS accounts, basis, unit,
    share_margin AS margin, share_seed_low AS seed_low, share_seed_high AS seed_high, note
FROM published.estimates
WHERE span = 'day' AND method = 'combined' AND platform = 'all' AND language = 'all' AND contest_accounts IS NOT NULL;

COMMENT ON VIEW results.daily_contest IS 'The headline shares of rival topics. One row per study, day and topic; none for a day without records.';
COMMENT ON COLUMN results.daily_contest.study IS 'The study''s name.';
COMMENT ON COLUMN results.daily_contest.day IS 'The day, in the study''s time zone.';
COMMENT ON COLUMN results.daily_contest.topic IS 'The topic''s name in the study file.';
COMMENT ON COLUMN results.daily_contest.share IS 'The topic''s share of the decided accounts; shares sum to 1. NULL: too few accounts, or none decided.';
COMMENT ON COLUMN results.daily_contest.undecided IS 'Fraction of the accounts that favor no one topic. NULL: too few accounts.';
COMMENT ON COLUMN results.daily_contest.accounts IS 'Accounts in the whole contest, decided or not (posts, where the unit is post).';
COMMENT ON COLUMN results.daily_contest.basis IS 'What the figure rests on: tone, seeds, labels or audit.';
COMMENT ON COLUMN results.daily_contest.unit IS 'What is counted: account, or post where authors are pages or anonymous.';
COMMENT ON COLUMN results.daily_contest.margin IS 'Half the width of the 95% interval of share, from sampling noise alone. It does not cover bias.';
COMMENT ON COLUMN results.daily_contest.seed_low IS 'The lowest share that leaving one seed out gives. NULL: the figure rests on no seeds, or none can be spared.';
COMMENT ON COLUMN results.daily_contest.seed_high IS 'The highest share that leaving one seed out gives.';
COMMENT ON COLUMN results.daily_contest.note IS 'Why the basis is tone although the study has seeds, which seeds were set aside, or whom the seeds miss.';
