CREATE OR REPLACE VIEW results.posts AS
SELECT study, day, platform, post, time, text, language, topics, sentiment, influence, influence_from
FROM published.posts;

COMMENT ON VIEW results.posts IS 'The day''s own posts, without reposts and without their accounts. One row per study, day and post.';
COMMENT ON COLUMN results.posts.study IS 'The study''s name.';
COMMENT ON COLUMN results.posts.day IS 'The day, in the study''s time zone.';
COMMENT ON COLUMN results.posts.platform IS 'The platform, such as x or facebook.';
COMMENT ON COLUMN results.posts.post IS 'The post''s id on its platform.';
COMMENT ON COLUMN results.posts.time IS 'When it was posted.';
COMMENT ON COLUMN results.posts.text IS 'Its whole text.';
COMMENT ON COLUMN results.posts.language IS 'The platform''s language tag or, without one, the detected language.';
COMMENT ON COLUMN results.posts.topics IS 'The topics that it names; empty if none.';
COMMENT ON COLUMN results.posts.sentiment IS 'negative, neutral or positive. NULL: the study has no model for its language.';
COMMENT ON COLUMN results.posts.influence IS 'Its rank in the day''s graph, scaled to 0-10 among that day''s posts.';
COMMENT ON COLUMN results.posts.influence_from IS 'reposts, or counts where the platform gave likes, shares or comments and no reposts that day.';
