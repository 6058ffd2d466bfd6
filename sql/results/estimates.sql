CREATE OR REPLACE VIEW results.estimates AS
SELECT study, span, first_day, last_day, days, method, platform, language, topic, basis, unit, posts,
    accounts, favor, against, neutral, margin, low, high, contest_accounts, share, undecided,
    share_margin, share_low, share_high, seed_low, seed_high, share_seed_low, share_seed_high, note
FROM published.estimates;

COMMENT ON VIEW results.estimates IS 'Every method and breakdown. One row per study, date range, method, platform, language and topic.';
COMMENT ON COLUMN results.estimates.study IS 'The study''s name.';
COMMENT ON COLUMN results.estimates.span IS 'day, period (the study''s own) or range (any other).';
COMMENT ON COLUMN results.estimates.first_day IS 'The first day that the figure rests on.';
COMMENT ON COLUMN results.estimates.last_day IS 'The last day that the figure rests on.';
COMMENT ON COLUMN results.estimates.days IS 'How many days the figure rests on. Days not collected, or published under other settings, are left out.';
COMMENT ON COLUMN results.estimates.method IS 'combined (the headline), combined/influence, combined/no_lockstep, audit, paper, or one of the paper''s variants as rule/post influence/account influence.';
COMMENT ON COLUMN results.estimates.platform IS 'The platform of a breakdown, or all.';
COMMENT ON COLUMN results.estimates.language IS 'The language of a breakdown, or all.';
COMMENT ON COLUMN results.estimates.topic IS 'The topic''s name in the study file.';
COMMENT ON COLUMN results.estimates.basis IS 'What the figure rests on: tone, seeds, labels or audit.';
COMMENT ON COLUMN results.estimates.unit IS 'What is counted: account, or post where authors are pages or anonymous.';
COMMENT ON COLUMN results.estimates.posts IS 'Posts on the topic that the figure rests on.';
COMMENT ON COLUMN results.estimates.accounts IS 'Accounts behind favor, against and neutral. NULL: the method gives only shares.';
COMMENT ON COLUMN results.estimates.favor IS 'Fraction in favor of the topic (positive, where the basis is tone). NULL: too few accounts.';
COMMENT ON COLUMN results.estimates.against IS 'Fraction against the topic (negative, where the basis is tone). NULL: too few accounts.';
COMMENT ON COLUMN results.estimates.neutral IS 'Fraction on neither side. NULL: too few accounts.';
COMMENT ON COLUMN results.estimates.margin IS 'Half the width of the 95% interval of favor, from sampling noise alone. It does not cover bias.';
COMMENT ON COLUMN results.estimates.low IS 'Lower 95% bound of favor among the accounts collected. NULL unless the range was audited.';
COMMENT ON COLUMN results.estimates.high IS 'Upper 95% bound of favor among the accounts collected. NULL unless the range was audited.';
COMMENT ON COLUMN results.estimates.contest_accounts IS 'Accounts in the whole contest, decided or not (posts, where the unit is post). NULL: the row is of no contest.';
COMMENT ON COLUMN results.estimates.share IS 'The topic''s share of the decided accounts; shares sum to 1. NULL: too few accounts, or none decided.';
COMMENT ON COLUMN results.estimates.undecided IS 'Fraction of the accounts that favor no one topic. NULL: too few accounts.';
COMMENT ON COLUMN results.estimates.share_margin IS 'Half the width of the 95% interval of share, from sampling noise alone. It does not cover bias.';
COMMENT ON COLUMN results.estimates.share_low IS 'Lower 95% bound of share among the accounts collected. NULL unless the range was audited.';
COMMENT ON COLUMN results.estimates.share_high IS 'Upper 95% bound of share among the accounts collected. NULL unless the range was audited.';
COMMENT ON COLUMN results.estimates.seed_low IS 'The lowest favor that leaving one seed out gives. NULL: the figure rests on no seeds, or none can be spared.';
COMMENT ON COLUMN results.estimates.seed_high IS 'The highest favor that leaving one seed out gives.';
COMMENT ON COLUMN results.estimates.share_seed_low IS 'The lowest share that leaving one seed out gives. NULL: the figure rests on no seeds, or none can be spared.';
COMMENT ON COLUMN results.estimates.share_seed_high IS 'The highest share that leaving one seed out gives.';
COMMENT ON COLUMN results.estimates.note IS 'Why the basis is tone although the study has seeds, which seeds were set aside, or whom the seeds miss.';
