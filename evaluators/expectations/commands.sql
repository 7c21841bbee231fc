/*
description: "`postConditions[].command`: the recorder ran this very line after the last turn, and it exited 0."
applies: SELECT trace_id FROM cases WHERE len(commands) > 0
*/
WITH wanted AS (SELECT DISTINCT trace_id, unnest(commands, max_depth := 2) FROM cases),
results AS (
    SELECT trace_id, seq, status, exit_code, extra ->> 'postcondition' AS key,
        nullif(trim(regexp_extract(without_colours(output), '([^\r\n]*)\s*$', 1)), '') AS last_line
    FROM events SEMI JOIN wanted USING (trace_id)
    WHERE kind = 'other' AND recorded AND NOT copied
)
SELECT trace_id, seq, 'failed-command' AS type, if(seq IS NULL, 'unknown', 'error') AS severity,
    CASE
        WHEN seq IS NULL THEN format('the trace has no result of the command {}; record it again', quoted(line))
        ELSE format('expected {} to exit 0, and it {}', quoted(line), CASE
            WHEN status = 'unfinished' THEN 'did not end within the case''s timeout'
            WHEN exit_code < 0 THEN 'was ended by signal ' || -exit_code
            ELSE coalesce('exited ' || exit_code, 'did not run')
        END) || coalesce(': ' || quoted(last_line), '')
    END AS message
FROM wanted LEFT JOIN results USING (trace_id, key)
WHERE status IS DISTINCT FROM 'ok'
