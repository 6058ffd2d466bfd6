CREATE OR REPLACE VIEW results.communities AS
SELECT study, day AS first_day, day + 6 AS last_day, community, accounts, share,
    ARRAY(SELECT jsonb_array_elements_text(hashtags)) AS hashtags, drawing
FROM published.communities;

COMMENT ON VIEW results.communities IS 'Each week''s largest groups of accounts that repost one another. It names no account. One row per study, week and community.';
COMMENT ON COLUMN results.communities.study IS 'The study''s name.';
COMMENT ON COLUMN results.communities.first_day IS 'The week''s Monday.';
COMMENT ON COLUMN results.communities.last_day IS 'The week''s Sunday.';
COMMENT ON COLUMN results.communities.community IS 'Its place by size that week; 1 is the largest. Numbers do not carry over between weeks.';
COMMENT ON COLUMN results.communities.accounts IS 'Its accounts.';
COMMENT ON COLUMN results.communities.share IS 'Their fraction of the accounts that reposted or were reposted.';
COMMENT ON COLUMN results.communities.hashtags IS 'The hashtags most typical of it.';
COMMENT ON COLUMN results.communities.drawing IS 'Where the page''s map draws its most reposted accounts, and their links.';
