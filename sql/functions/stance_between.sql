-- It reads work.account_days with its owner's rights, by the rule that the table's migration states.
CREATE OR REPLACE FUNCTION results.stance_between(study text, first_day date, last_day date, by text DEFAULT NULL)
RETURNS TABLE (
    platform text, language text, topic text, basis text, unit text, days integer,
    accounts bigint, favor double precision, against double precision, neutral double precision,
    margin double precision, contest_accounts bigint, share double precision, undecided double precision,
    share_margin double precision
)
LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET work_mem = '128MB' SET jit = off
AS $function$
#variable_conflict use_column
DECLARE
    settings results.studies;
    first_sealed date;
    counted date[];
    bases text[];
    last_sides text;
BEGIN
    SELECT * INTO settings FROM results.studies WHERE study = stance_between.study;
    IF NOT FOUND THEN
        RAISE 'There is no study "%".', stance_between.study USING ERRCODE = 'invalid_parameter_value';
    ELSIF (first_day <= last_day) IS NOT TRUE THEN
        RAISE 'Give a first day, and a last day that is not before it.' USING ERRCODE = 'invalid_parameter_value';
    ELSIF by NOT IN ('platform', 'language') THEN
        RAISE 'The breakdown must be platform or language, not "%".', by USING ERRCODE = 'invalid_parameter_value';
    END IF;
    SELECT min(day) INTO first_sealed FROM published.coverage
    WHERE study = settings.study AND day BETWEEN first_day AND last_day AND sealed AND posts + reposts > 0;
    IF first_sealed IS NOT NULL THEN
        RAISE '% is sealed: its accounts are erased, so a range that holds it cannot count each once.', first_sealed
        USING HINT = 'Its daily and weekly figures remain.', ERRCODE = 'object_not_in_prerequisite_state';
    END IF;

    -- Days that were published under other settings than the range's last cannot be added to it.
    SELECT array_agg(day) INTO counted FROM (
        SELECT day, recipe = first_value(recipe) OVER (ORDER BY day DESC) AS alike FROM published.coverage
        WHERE study = settings.study AND day BETWEEN first_day AND last_day AND posts + reposts > 0
    ) AS run WHERE alike;

    -- One pass, with an aggregate for each topic. A value is packed behind its day's number, so that max() finds the
    -- latest. A side comes out as 0 (against), 1 (none), 2 (favor) or NULL (not active on the topic).
    SELECT array_agg(best ORDER BY number), string_agg(format(
        $$ max(CASE WHEN side <> 0 AND (basis <> 'tone' OR %L) THEN (age << 2) + side + 1 ELSE 1 END)
            FILTER (WHERE topic = %L) & 3 $$, best = 'tone', named.topic), ', ' ORDER BY number)
    INTO bases, last_sides
    FROM unnest(settings.topics) WITH ORDINALITY AS named (topic, number), LATERAL (
        SELECT min(basis) AS best FROM results.daily_stance  -- labels, seeds, tone: the alphabet has them best first
        WHERE study = settings.study AND day = ANY(counted) AND topic = named.topic
    ) AS of_topic;

    RETURN QUERY EXECUTE format($$
        WITH ballots AS (
            SELECT bool_or(unit = 'account') AS is_account, ARRAY[%s] AS sides,
                max((age << 10) + array_position($3, choice))
                    FILTER (WHERE choice IS NOT NULL AND (basis <> 'tone' OR $4[array_position($3, topic)] = 'tone'))
                    & 1023 AS choice,
                max(((age + 1000000) || CASE $5 WHEN 'platform' THEN platform WHEN 'language' THEN language END)
                    COLLATE "C") FILTER (WHERE $5 IS NOT NULL) AS part
            FROM (SELECT *, day - date '1900-01-01' AS age FROM work.account_days) AS votes
            WHERE study = $1 AND day = ANY($2) GROUP BY voter
        ), tallies AS (
            SELECT coalesce(substr(part, 8), 'all') COLLATE "default" AS part, is_account, sides, choice,
                count(*)::float AS voters
            FROM ballots GROUP BY 1, 2, 3, 4
        ), counts AS (
            SELECT DISTINCT ON (part, number) part, number, is_account,
                sum(voters * (sides[number] IS NOT NULL)::int) AS accounts,
                sum(voters * (sides[number] IS NOT DISTINCT FROM 2)::int) AS favor,
                sum(voters * (sides[number] IS NOT DISTINCT FROM 0)::int) AS against,
                sum(voters) FILTER (WHERE $6) AS everyone,
                sum(voters * (choice IS NOT NULL)::int) AS decided,
                sum(voters * (choice IS NOT DISTINCT FROM number)::int) AS backers
            FROM tallies, generate_subscripts($3, 1) AS number
            GROUP BY part, number, is_account ORDER BY part, number, is_account DESC
        )
        SELECT CASE $5 WHEN 'platform' THEN part ELSE 'all' END, CASE $5 WHEN 'language' THEN part ELSE 'all' END,
            $3[number], $4[number], CASE WHEN is_account THEN 'account' ELSE 'post' END, cardinality($2),
            accounts::bigint, favor / enough, against / enough, (accounts - favor - against) / enough,
            results.margin_of(favor / enough, enough), everyone::bigint, backers / enough_decided,
            CASE WHEN everyone >= $7 THEN 1 - decided / everyone END,
            results.margin_of(backers / enough_decided, enough_decided)
        FROM counts, LATERAL (
            SELECT CASE WHEN accounts >= $7 THEN accounts END AS enough,
                CASE WHEN everyone >= $7 THEN nullif(decided, 0) END AS enough_decided
        ) AS sizes
        WHERE $4[number] IS NOT NULL ORDER BY part, number
    $$, last_sides)
    USING settings.study, counted, settings.topics, bases, by, settings.contest, settings.min_accounts;
END
$function$;

COMMENT ON FUNCTION results.stance_between IS 'The model''s headline for any days, first and last included, with each account counted once: by the last side it took. One row per topic or, with `by` set to platform or language, per topic and part. The columns mean what they do in `estimates`. It refuses a range that holds a sealed day.';
