/*
description: >
  One row for each shell call that failed. The exit code decides. The output decides only where the exit code was not
  recorded, as when a test is piped into `tail`. Exit code 1 from a search or a comparison is not a failure, and neither
  is a file that `ls` or `cat` does not find.
columns:
  seq: the call
  exit_code: its exit code, if the source has one
  command: the command, quoted and shortened for a message
*/
WITH lines AS (
    SELECT trace_id, seq, bool_or(says(line, 'answering_command')) AS asks,
        bool_and(program IN ('ls', 'stat', 'cat', 'head', 'tail', 'cd', 'echo')) AS probes,
        bool_and(piped_out OR looks) AS only_looks,
        max(place) FILTER (checks) < max(place) FILTER (piped_in OR program IN ('true', 'echo')) AS hides_exit_code
    FROM shell_commands GROUP BY ALL
),
calls AS (
    SELECT trace_id, session_id, depth, seq, batch, turn, exit_code, regexp_replace(deed, '^ran ', '') AS command, CASE
        WHEN status <> 'error' THEN if(exit_code IS NULL AND effect <> 'look' OR hides_exit_code, NULL, false)
        WHEN exit_code IN (1, 2) AND probes AND effect = 'look' OR exit_code = 1 AND asks AND only_looks THEN false
        -- In `make && grep -q x out`, either may have given the 1.
        WHEN asks AND exit_code = 1 THEN NULL
        ELSE true END AS failed
    FROM executions LEFT JOIN lines USING (trace_id, seq)
    WHERE tool = 'bash' AND status IN ('ok', 'error', 'unknown')
)
SELECT * EXCLUDE (failed) FROM calls WHERE failed
UNION ALL
SELECT calls.* EXCLUDE (failed) FROM tool_calls t JOIN calls USING (trace_id, seq)
WHERE failed IS NULL AND t.tool = 'bash' AND says(if(failed IS NULL, t.output, ''), 'failing_output')
