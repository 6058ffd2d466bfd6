CREATE OR REPLACE VIEW results.top_posts AS
SELECT study, day, rank, platform, post, text, url, reposts
FROM published.top_posts;

COMMENT ON VIEW results.top_posts IS 'The 10 posts on a topic that rank highest in each day''s graph, older ones that were reposted included. One row per study, day and post.';
COMMENT ON COLUMN results.top_posts.study IS 'The study''s name.';
COMMENT ON COLUMN results.top_posts.day IS 'The day, in the study''s time zone.';
COMMENT ON COLUMN results.top_posts.rank IS 'The post''s place that day; 1 is the most influential.';
COMMENT ON COLUMN results.top_posts.platform IS 'The platform, such as x or facebook.';
COMMENT ON COLUMN results.top_posts.post IS 'The post''s id on its platform.';
COMMENT ON COLUMN results.top_posts.text IS 'Its whole text.';
COMMENT ON COLUMN results.top_posts.url IS 'Its address. NULL: unknown.';
COMMENT ON COLUMN results.top_posts.reposts IS 'Its reposts among the day''s records.';
