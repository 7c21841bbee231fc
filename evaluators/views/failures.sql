/*
description: >
  One row for each shell call that failed. The exit code decides. The output decides only where the exit code was not
  recorded or is hidden, as when a test is piped into `tail`. It is no failure when a line that only looks does not
  find its file, when a search or a comparison exits with 1, when CI has not finished, or when a call never ran.
  A search that could search nothing did fail.
columns:
  seq: the call
  exit_code: its exit code, if the source has one
  command: the command, or the one of its `check_runs` that failed, quoted and shortened for a message
*/
-- What may excuse an error.
WITH lines AS (
    SELECT
        trace_id,
        seq,
        bool_or(says(line, 'answering_command')) AS asks,
        bool_or(says(line, 'ci_command')) AS awaits_ci,
        bool_and(program IN ('ls', 'stat', 'cat', 'head', 'tail', 'cd', 'echo')) AS only_opens,
        bool_and(looks OR piped_out AND NOT checks) AS ends_in_looking
    FROM shell_commands
    WHERE coalesce(status, 'error') = 'error'
    GROUP BY trace_id, seq
),

checked_calls AS (
    SELECT
        trace_id,
        seq,
        arg_min(command, place) FILTER (result = 'failed') AS failed_check
    FROM check_runs
    GROUP BY trace_id, seq
),

-- Its silence is easily taken for "there is none".
void_searches AS (
    SELECT trace_id, seq
    FROM tool_calls
    WHERE exit_code = 2 AND regexp_full_match(output, '(Exit code 2\n)?((grep|rg): .*\s*)+')
)

SELECT
    trace_id,
    call.session_id,
    call.depth,
    seq,
    call.batch,
    call.turn,
    call.exit_code,
    coalesce(quoted(checked.failed_check), regexp_replace(call.deed, '^ran ', '')) AS command
FROM executions AS call
LEFT JOIN printed_results AS printed USING (trace_id, seq)
LEFT JOIN lines AS line USING (trace_id, seq)
LEFT JOIN checked_calls AS checked USING (trace_id, seq)
LEFT JOIN void_searches AS void USING (trace_id, seq)
WHERE call.tool = 'bash' AND CASE
    WHEN checked.failed_check IS NOT NULL OR void.seq IS NOT NULL THEN true
    WHEN call.status <> 'error' THEN call.exit_code IS NULL AND printed.fails AND checked.seq IS NULL
    WHEN call.effect = 'look' AND (printed.finds_nothing OR line.only_opens AND call.exit_code IN (1, 2)) THEN false
    WHEN line.awaits_ci AND call.exit_code = 8 THEN false
    -- In `make && grep -q x out`, either may have given the 1.
    WHEN line.asks AND call.exit_code = 1 THEN printed.fails AND NOT line.ends_in_looking
    ELSE true
END
