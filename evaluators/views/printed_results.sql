/*
description: >
  One row for each shell call that ran, unless it only looked and met no error, with what its output says of the
  result. Reading outputs is slow, so one counts as empty where the exit code is that of the call's checks.
internal: true
*/
WITH calls AS (
    SELECT
        trace_id,
        seq,
        bool_or(checks) AND NOT bool_or(follows IN ('|', ';', '||')) IS TRUE
            AND (status <> 'error' OR count_if(program <> 'cd') = 1) AS exit_code_tells
    FROM shell_commands
    WHERE status IN ('ok', 'error', 'unknown')
    GROUP BY trace_id, seq, status
    HAVING status = 'error' OR bool_or(checks OR writes OR NOT looks)
),

outputs AS (
    SELECT
        trace_id,
        seq,
        turn,
        status,
        exit_code,
        coalesce(if(exit_code_tells AND exit_code IS NOT NULL, NULL, output), '') AS whole
    FROM tool_calls
    JOIN calls USING (trace_id, seq)
    WHERE tool = 'bash'
),

-- Runners sum up at the end. `right` would count the letters of a short output too.
ends AS (
    SELECT
        * EXCLUDE (whole),
        if(strlen(whole) > 20000, whole.right(20000), whole)
            .without_colours().folded().regexp_replace('^exit code \d+', '') AS printed
    FROM outputs
),

-- Most outputs have none of the phrases, however they are spaced. One pass shows that, and spares them all the others.
tidied AS (
    SELECT
        * EXCLUDE (printed),
        CASE WHEN has_match(printed, concat_ws('|',
            phrase_pattern('passing_tests'), phrase_pattern('passing_analysis'), phrase_pattern('failing_output'),
            phrase_pattern('not_found'), '(?:passed|failed|failures|errors): \d'
        ).replace(' ', '[ \t]+')) THEN printed
            -- The name of a test that passes may well speak of failing.
            .regexp_replace('(?m)^\s*(?:[✓✔√]|(?:--- )?pass\b|=== run|\(pass\)|ok \d+ ).*\b(?:fail|error|exit).*',
                '', 'g')
            .regexp_replace('[ \t]{2,}|\t', ' ', 'g')
            -- Some runners put the number after the word.
            .regexp_replace('\b(passed|failed|failures|errors): (\d+)\b', '\2 \1', 'g')
        ELSE '' END AS words
    FROM ends
),

successes AS (
    SELECT
        *,
        has_phrase(words, 'passing_tests') AS tests_pass,
        has_phrase(words, 'passing_analysis') AS analysis_passes
    FROM tidied
),

without_logs AS (
    SELECT
        *,
        if(tests_pass OR analysis_passes, regexp_replace(words, phrase_pattern('logged_error'), ' _ ', 'g'), words)
            AS rest
    FROM successes
)

SELECT
    * EXCLUDE (words, rest),
    CASE WHEN status = 'error' THEN has_phrase(words, 'not_found') ELSE false END AS finds_nothing,
    CASE WHEN fails THEN has_phrase(words, 'failing_tests') ELSE false END AS tests_fail,
    CASE WHEN fails THEN has_phrase(words, 'failing_build') ELSE false END AS build_fails,
    CASE WHEN fails THEN has_phrase(words, 'failing_lint') ELSE false END AS lint_fails
FROM (SELECT *, has_phrase(rest, 'failing_output') AS fails FROM without_logs)
