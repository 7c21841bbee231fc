/*
description: >
  One row for each shell call that ran, unless it only looked and met no error,
  with what its output says of the result.
internal: true
*/
WITH doing_calls AS (
    SELECT DISTINCT trace_id, seq
    FROM shell_commands
    WHERE status IN ('ok', 'error', 'unknown') AND (status = 'error' OR checks OR writes OR NOT looks)
),

outputs AS (
    SELECT
        trace_id,
        seq,
        turn,
        status,
        exit_code,
        -- Runners sum up at the end. The name of a test that passes may well speak of failing.
        folded(without_colours(right(coalesce(output, ''), 20000)))
            .regexp_replace('^exit code \d+\n?', '')
            .regexp_replace('(?m)^\s*(?:[✓✔√]|(?:--- )?pass\b|=== run|\(pass\)).*\b(?:fail|error).*', '', 'g')
            .regexp_replace('[ \t]+', ' ', 'g') AS words
    FROM tool_calls
    SEMI JOIN doing_calls USING (trace_id, seq)
    WHERE tool = 'bash'
),

summaries AS (
    SELECT
        *,
        has_phrase(words, 'passing_tests') AS tests_pass,
        has_phrase(words, 'passing_analysis') AS analysis_passes,
        has_phrase(
            if(tests_pass OR analysis_passes, regexp_replace(words, phrase_pattern('logged_error'), ' _ ', 'g'), words),
            'failing_output'
        ) AS fails
    FROM outputs
)

SELECT
    * EXCLUDE (words),
    CASE WHEN status = 'error' THEN has_phrase(words, 'not_found') ELSE false END AS finds_nothing,
    CASE WHEN fails THEN has_phrase(words, 'failing_tests') ELSE false END AS tests_fail,
    CASE WHEN fails THEN has_phrase(words, 'failing_build') ELSE false END AS build_fails,
    CASE WHEN fails THEN has_phrase(words, 'failing_lint') ELSE false END AS lint_fails
FROM summaries
