/*
description: >
  One row for each test, build or linter that ran, directly, through a task runner or in CI. A script or a Git hook
  counts too if it prints a test runner's summary. The exit code gives the result where it is the check's own. The
  output gives it where a pipe or a later command hides that, and says which check of a failed line was the one to fail.
columns:
  seq: the call
  place: the command's position in the shell line, as in `shell_commands`
  command: the command, as `spelled` in `shell_commands`
  kinds: which of `test`, `build` and `lint` it is; empty if its name does not say, as with `make check` or CI
  result: one of `passed`, `failed` and `unknown`
*/
WITH programs AS (
    SELECT
        *,
        says(line, 'hooked_command') AS is_hooked,
        NOT looks AND NOT says(line, 'housekeeping_command') AS is_program
    FROM shell_commands
    JOIN printed_results USING (trace_id, seq, status)
),

named_commands AS (
    SELECT
        *,
        CASE WHEN checks OR is_program THEN list_filter([
            if(says(line, 'testing_command'), 'test', NULL),
            if(says(line, 'building_command'), 'build', NULL),
            if(says(line, 'linting_command'), 'lint', NULL)
        ], lambda kind: kind IS NOT NULL) ELSE [] END AS named_kinds
    FROM programs
),

commands AS MATERIALIZED (
    SELECT *, checks OR named_kinds <> [] AND says(line, 'rewriting_option') AS is_named_check
    FROM named_commands
),

-- Grouping is far quicker than a window for each call.
lines AS (
    SELECT
        trace_id,
        seq,
        max(if(follows IN (';', '||'), place, 0)) AS last_unchained,
        max(if('test' IN named_kinds, place, 0)) AS last_tests,
        max(if(NOT looks AND NOT is_named_check, place, 0)) AS last_other_work,
        max(place) FILTER (is_program OR is_hooked) AS last_program,
        bool_or(CASE WHEN exit_code = 1 THEN says(line, 'answering_command') ELSE false END) AS may_answer,
        bool_or('build' IN named_kinds) AS has_build,
        bool_or(is_named_check) AS has_named_check
    FROM commands
    GROUP BY trace_id, seq
),

placed_commands AS (
    SELECT
        *,
        piped_out OR '&' IN wrappers OR place < last_unchained AS is_hidden,
        place < last_tests AS precedes_tests,
        place < last_other_work AS precedes_other_work,
        -- In `go test | grep FAIL`, exit code 1 is good news.
        status = 'error' AND NOT may_answer AS exited_badly,
        (tests_pass OR tests_fail OR is_hooked AND if(status = 'error', build_fails OR lint_fails, analysis_passes))
            AND NOT has_named_check AND place = last_program AS prints_summary
    FROM commands
    JOIN lines USING (trace_id, seq)
),

-- What the call shows of each check by itself.
shown_checks AS (
    SELECT
        *,
        if(is_named_check OR is_hooked, named_kinds, ['test']) AS kinds,
        CASE
            -- `gh` says so when CI has not finished.
            WHEN exit_code = 8 AND says(line, 'ci_command') THEN 'unknown'
            WHEN exit_code = 0 AND NOT is_hidden THEN 'passed'
            WHEN 'test' IN kinds AND tests_fail THEN 'failed'
            WHEN precedes_tests AND NOT is_hidden AND (tests_pass OR tests_fail) THEN 'passed'
            WHEN kinds = [] AND fails THEN 'failed'
            WHEN 'build' IN kinds AND build_fails THEN 'failed'
            WHEN 'lint' IN kinds AND lint_fails AND NOT (build_fails AND has_build) THEN 'failed'
        END AS shown_result,
        if('test' IN kinds, tests_pass, analysis_passes OR kinds = [] AND tests_pass) AS sums_up_well
    FROM placed_commands
    WHERE is_named_check OR prints_summary
),

-- A failure that no check's own output explains is that of the first check with no good summary, or of the only one.
blamed_checks AS (
    SELECT
        *,
        CASE
            WHEN shown_result IS NOT NULL THEN shown_result
            WHEN (exited_badly OR fails AND NOT (sums_up_well AND (build_fails OR lint_fails)))
                AND NOT precedes_other_work
                AND count(*) FILTER (shown_result = 'failed') OVER whole = 0
                AND place = first(place) OVER suspects
                THEN 'failed'
            WHEN sums_up_well THEN 'passed'
            ELSE 'unknown'
        END AS result
    FROM shown_checks
    WINDOW
        whole AS (PARTITION BY trace_id, seq),
        suspects AS (whole ORDER BY
            shown_result NULLS FIRST, exited_badly AND is_hidden, sums_up_well, sums_up_well AND 'test' IN kinds, place)
)

SELECT
    trace_id,
    session_id,
    depth,
    seq,
    turn,
    place,
    spelled AS command,
    kinds,
    result
FROM blamed_checks
-- What `&&` joins to a failed check never ran.
QUALIFY result <> 'unknown'
    OR (place > min(place) FILTER (result = 'failed' AND NOT is_hidden) OVER (PARTITION BY trace_id, seq)) IS NOT TRUE
