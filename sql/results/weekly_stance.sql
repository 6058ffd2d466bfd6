CREATE OR REPLACE VIEW results.weekly_stance AS
SELECT study, day AS first_day, day + 6 AS last_day, days, topic, basis, unit, accounts, favor, against, neutral, margin,
    contest_accounts, share, undecided, share_margin
FROM published.series
WHERE grain = 'week';

COMMENT ON VIEW results.weekly_stance IS 'The headline by week, each account counted once. One row per study, week and topic.';
COMMENT ON COLUMN results.weekly_stance.study IS 'The study''s name.';
COMMENT ON COLUMN results.weekly_stance.first_day IS 'The week''s Monday.';
COMMENT ON COLUMN results.weekly_stance.last_day IS 'The week''s Sunday.';
COMMENT ON COLUMN results.weekly_stance.days IS 'How many of its days the figure rests on.';
COMMENT ON COLUMN results.weekly_stance.topic IS 'The topic''s name in the study file.';
COMMENT ON COLUMN results.weekly_stance.basis IS 'What the figure rests on: tone, seeds or labels.';
COMMENT ON COLUMN results.weekly_stance.unit IS 'What is counted: account, or post where authors are pages or anonymous.';
COMMENT ON COLUMN results.weekly_stance.accounts IS 'Accounts behind favor, against and neutral, each counted once.';
COMMENT ON COLUMN results.weekly_stance.favor IS 'Fraction in favor of the topic (positive, where the basis is tone). NULL: too few accounts.';
COMMENT ON COLUMN results.weekly_stance.against IS 'Fraction against the topic (negative, where the basis is tone). NULL: too few accounts.';
COMMENT ON COLUMN results.weekly_stance.neutral IS 'Fraction on neither side. NULL: too few accounts.';
COMMENT ON COLUMN results.weekly_stance.margin IS 'Half the width of the 95% interval of favor, from sampling noise alone. It does not cover bias.';
COMMENT ON COLUMN results.weekly_stance.contest_accounts IS 'Accounts in the whole contest, decided or not. NULL: the study is no contest.';
COMMENT ON COLUMN results.weekly_stance.share IS 'The topic''s share of the decided accounts; shares sum to 1. NULL: no contest, too few accounts, or none decided.';
COMMENT ON COLUMN results.weekly_stance.undecided IS 'Fraction of the accounts that favor no one topic. NULL: no contest, or too few accounts.';
COMMENT ON COLUMN results.weekly_stance.share_margin IS 'Half the width of the 95% interval of share, from sampling noise alone. It does not cover bias.';
