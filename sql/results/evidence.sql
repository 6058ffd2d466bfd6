CREATE OR REPLACE VIEW results.evidence AS
SELECT study, day, topic, stance, rank, score, sentence, text, copies, url, platform, post, time, method, basis
FROM published.evidence;

COMMENT ON VIEW results.evidence IS 'The posts that most clearly take each side, without their accounts. One row per study, day, topic and post. A side with no clear post that day has no rows.';
COMMENT ON COLUMN results.evidence.study IS 'The study''s name.';
COMMENT ON COLUMN results.evidence.day IS 'The day, in the study''s time zone.';
COMMENT ON COLUMN results.evidence.topic IS 'The topic.';
COMMENT ON COLUMN results.evidence.stance IS 'favor or against. Where basis is tone, read them as positive and negative.';
COMMENT ON COLUMN results.evidence.rank IS 'The post''s place on its side that day; 1 is the clearest.';
COMMENT ON COLUMN results.evidence.score IS 'How strongly the post takes its side: above 0, and not a probability. Under the default method a seed weighs 1.';
COMMENT ON COLUMN results.evidence.sentence IS 'The sentence that did most to decide the side.';
COMMENT ON COLUMN results.evidence.text IS 'The post''s whole text.';
COMMENT ON COLUMN results.evidence.copies IS 'The day''s posts that this row stands for: itself and its near-duplicates. Plain reposts are not counted.';
COMMENT ON COLUMN results.evidence.url IS 'Where to read it. NULL: unknown.';
COMMENT ON COLUMN results.evidence.platform IS 'The platform, such as x or facebook.';
COMMENT ON COLUMN results.evidence.post IS 'The post''s id on its platform.';
COMMENT ON COLUMN results.evidence.time IS 'When it was posted.';
COMMENT ON COLUMN results.evidence.method IS 'The method that ranked it.';
COMMENT ON COLUMN results.evidence.basis IS 'The best signal that the topic had that day: tone, seeds or labels.';
