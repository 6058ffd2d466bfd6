CREATE OR REPLACE VIEW results.hourly_stance AS
SELECT study, day, hour, topic, basis, unit, accounts, favor, against, neutral, margin,
    contest_accounts, share, undecided, share_margin
FROM published.series
WHERE grain = 'hour';

COMMENT ON VIEW results.hourly_stance IS 'The accounts that posted or reposted in each hour, by the side they have for that whole day. It shows who is speaking, not who changed their mind. One row per study, hour and topic.';
COMMENT ON COLUMN results.hourly_stance.study IS 'The study''s name.';
COMMENT ON COLUMN results.hourly_stance.day IS 'The day, in the study''s time zone.';
COMMENT ON COLUMN results.hourly_stance.hour IS 'The start of the hour.';
COMMENT ON COLUMN results.hourly_stance.topic IS 'The topic''s name in the study file.';
COMMENT ON COLUMN results.hourly_stance.basis IS 'What the figure rests on: tone, seeds or labels.';
COMMENT ON COLUMN results.hourly_stance.unit IS 'What is counted: account, or post where authors are pages or anonymous.';
COMMENT ON COLUMN results.hourly_stance.accounts IS 'Accounts behind favor, against and neutral, each counted once.';
COMMENT ON COLUMN results.hourly_stance.favor IS 'Fraction in favor of the topic (positive, where the basis is tone). NULL: too few accounts.';
COMMENT ON COLUMN results.hourly_stance.against IS 'Fraction against the topic (negative, where the basis is tone). NULL: too few accounts.';
COMMENT ON COLUMN results.hourly_stance.neutral IS 'Fraction on neither side. NULL: too few accounts.';
COMMENT ON COLUMN results.hourly_stance.margin IS 'Half the width of the 95% interval of favor, from sampling noise alone. It does not cover bias.';
COMMENT ON COLUMN results.hourly_stance.contest_accounts IS 'Accounts in the whole contest, decided or not. NULL: the study is no contest.';
COMMENT ON COLUMN results.hourly_stance.share IS 'The topic''s share of the decided accounts; shares sum to 1. NULL: no contest, too few accounts, or none decided.';
COMMENT ON COLUMN results.hourly_stance.undecided IS 'Fraction of the accounts that favor no one topic. NULL: no contest, or too few accounts.';
COMMENT ON COLUMN results.hourly_stance.share_margin IS 'Half the width of the 95% interval of share, from sampling noise alone. It does not cover bias.';
