CREATE OR REPLACE VIEW results.gender AS
SELECT study, first_day, last_day, topic, gender, basis, accounts, share, margin, accuracy
FROM published.gender;

COMMENT ON VIEW results.gender IS 'The period''s headline by inferred gender, for studies with a [gender] section. One row per study, topic and gender.';
COMMENT ON COLUMN results.gender.study IS 'The study''s name.';
COMMENT ON COLUMN results.gender.first_day IS 'The first day that the figure rests on.';
COMMENT ON COLUMN results.gender.last_day IS 'The last day that the figure rests on.';
COMMENT ON COLUMN results.gender.topic IS 'The topic''s name in the study file.';
COMMENT ON COLUMN results.gender.gender IS 'female or male, as a classifier guesses it from an account''s own posts.';
COMMENT ON COLUMN results.gender.basis IS 'What the sides rest on: tone, seeds or labels.';
COMMENT ON COLUMN results.gender.accounts IS 'Accounts of this gender that take a side. NULL: suppressed, because a count would be too small.';
COMMENT ON COLUMN results.gender.share IS 'Fraction of them in favor of the topic or, in a contest, backing it. NULL: suppressed.';
COMMENT ON COLUMN results.gender.margin IS 'Half the width of the 95% interval of share, from sampling noise alone. NULL: suppressed.';
COMMENT ON COLUMN results.gender.accuracy IS 'The weakest gender classifier''s held-out accuracy per post. Wrong guesses shrink the gap between the genders. NULL: not known.';
