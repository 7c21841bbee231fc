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
WITH commands AS (
    SELECT
        *,
        says(line, 'hooked_command') AS is_hooked,
        NOT looks AND NOT says(line, 'housekeeping_command') AS is_program,
        CASE WHEN checks OR is_program THEN list_filter([
            if(says(line, 'testing_command'), 'test', NULL),
            if(says(line, 'building_command'), 'build', NULL),
            if(says(line, 'linting_command'), 'lint', NULL)
        ], lambda kind: kind IS NOT NULL) ELSE [] END AS named_kinds,
        checks OR named_kinds <> [] AND says(line, 'rewriting_option') AS is_named_check
    FROM shell_commands
    JOIN printed_results USING (trace_id, seq, status)
),

placed_commands AS (
    SELECT
        *,
        piped_out OR '&' IN wrappers OR coalesce(bool_or(follows IN (';', '||')) OVER later, false) AS is_hidden,
        coalesce(bool_or('test' IN named_kinds) OVER later, false) AS precedes_tests,
        coalesce(bool_or(NOT looks AND NOT is_named_check) OVER later, false) AS precedes_other_work,
        -- In `go test | grep FAIL`, exit code 1 is good news.
        status = 'error'
            AND NOT (exit_code IS NOT DISTINCT FROM 1 AND bool_or(says(line, 'answering_command')) OVER whole)
            AS exited_badly,
        bool_or('build' IN named_kinds) OVER whole AS has_build,
        (tests_pass OR tests_fail OR is_hooked AND if(status = 'error', build_fails OR lint_fails, analysis_passes))
            AND NOT bool_or(is_named_check) OVER whole
            AND place = max(place) FILTER (is_program OR is_hooked) OVER whole AS prints_summary
    FROM commands
    WINDOW
        whole AS (PARTITION BY trace_id, seq),
        later AS (whole ORDER BY place ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)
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
