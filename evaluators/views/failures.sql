/*
description: >
  Each shell call that failed. The exit code decides, and the output only where none was recorded. Exit 1 from a search
  or a comparison is an answer, and no failure.
*/
WITH lines AS (
    SELECT trace_id, seq, bool_or(says(line, 'answering_command')) AS asks,
        bool_and(says(line, 'looking_command') OR piped_out) AS only_asks, bool_and(program IN ('ls', 'stat', 'cd')) AS probes
    FROM shell_commands WHERE status = 'error' GROUP BY ALL
),
failed AS (
    SELECT trace_id, seq, exit_code FROM tool_calls LEFT JOIN lines USING (trace_id, seq)
    WHERE tool = 'bash' AND status = 'error' AND (asks AND (exit_code = 1 AND only_asks OR probes)) IS NOT TRUE
        AND (exit_code = 1 AND asks) IS NOT TRUE
    UNION ALL
    -- In `make && grep -q x out`, either may have given the 1.
    SELECT trace_id, seq, exit_code FROM tool_calls SEMI JOIN (FROM lines WHERE asks AND NOT only_asks) USING (trace_id, seq)
    WHERE tool = 'bash' AND exit_code = 1 AND says(output, 'failing_output')
    UNION ALL
    SELECT trace_id, seq, exit_code FROM tool_calls SEMI JOIN (FROM executions WHERE effect <> 'look') USING (trace_id, seq)
    WHERE tool = 'bash' AND exit_code IS NULL AND status IN ('ok', 'unknown') AND says(output, 'failing_output')
)
SELECT trace_id, session_id, depth, seq, batch, turn, exit_code, regexp_replace(deed, '^ran ', '') AS command
FROM failed JOIN executions USING (trace_id, seq)
