CREATE OR REPLACE VIEW results.influencers AS
SELECT study, day, rank, platform, account, handle, influence, followers, verified, influence_from
FROM published.influencers;

COMMENT ON VIEW results.influencers IS 'The 100 accounts that rank highest in each day''s graph. One row per study, day and account.';
COMMENT ON COLUMN results.influencers.study IS 'The study''s name.';
COMMENT ON COLUMN results.influencers.day IS 'The day, in the study''s time zone.';
COMMENT ON COLUMN results.influencers.rank IS 'The account''s place that day; 1 is the most influential.';
COMMENT ON COLUMN results.influencers.platform IS 'The platform, such as x or facebook.';
COMMENT ON COLUMN results.influencers.account IS 'The account''s id on its platform.';
COMMENT ON COLUMN results.influencers.handle IS 'Its handle, without the @. NULL: unknown.';
COMMENT ON COLUMN results.influencers.influence IS 'Its rank in the day''s graph, scaled to 0-10 among that day''s accounts.';
COMMENT ON COLUMN results.influencers.followers IS 'Its followers when collected. NULL: unknown.';
COMMENT ON COLUMN results.influencers.verified IS 'Whether the platform marks it verified. NULL: unknown.';
COMMENT ON COLUMN results.influencers.influence_from IS 'reposts, or counts where the platform gave likes, shares or comments and no reposts that day.';
