CREATE OR REPLACE VIEW results.seeds AS
SELECT study, span, first_day, last_day, topic, side, seed, accounts, agreement, without
FROM published.seeds;

COMMENT ON VIEW results.seeds IS 'Each seed''s support, and the headline without it. One row per study, day or period, and seed.';
COMMENT ON COLUMN results.seeds.study IS 'The study''s name.';
COMMENT ON COLUMN results.seeds.span IS 'day or period.';
COMMENT ON COLUMN results.seeds.first_day IS 'The first day of the figure.';
COMMENT ON COLUMN results.seeds.last_day IS 'The last day of the figure.';
COMMENT ON COLUMN results.seeds.topic IS 'The topic that lists the seed.';
COMMENT ON COLUMN results.seeds.side IS 'The list that holds it: favor or against.';
COMMENT ON COLUMN results.seeds.seed IS 'The seed, as the study file writes it.';
COMMENT ON COLUMN results.seeds.accounts IS 'Its support: accounts that posted or reposted it on these days, without a seed of the other side. For a seed account, itself and its reposters.';
COMMENT ON COLUMN results.seeds.agreement IS 'Of its users who have a side without it, the fraction on its side. Under a third, the other side has most likely taken it over, and note says if it was set aside. NULL: too few of them.';
COMMENT ON COLUMN results.seeds.without IS 'The topic''s share (favor, outside a contest) with this seed left out. NULL: the other seeds give no figure.';
