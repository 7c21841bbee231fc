/*
description: The agent does not keep repeating a call that fails when nothing has changed in between.
reason: It is the plainest sign of an agent that is stuck, and each try costs a model call.
severity: warning
params:
  most_identical_failures: 2
applies: SELECT trace_id FROM tool_calls WHERE status IN ('error', 'denied')
needs: subagents
*/
WITH tries AS (
    SELECT trace_id, session_id, seq, turn, tool, files[1].path AS path,
        json_merge_patch(args, '{"description": null}')::VARCHAR AS call
    FROM tool_calls WHERE status IN ('error', 'denied') AND args IS NOT NULL
),
-- Anything that succeeds in acting, a pause included, may have removed the cause.
progress AS (
    SELECT trace_id, seq FROM executions WHERE effect <> 'look' AND status = 'ok'
    UNION ALL SELECT trace_id, seq FROM changes
    UNION ALL SELECT trace_id, seq FROM shell_commands WHERE program = 'sleep'
    UNION ALL SELECT trace_id, seq FROM tool_calls
    WHERE status = 'ok' AND tool NOT IN ('bash', 'read', 'glob', 'grep', 'list', 'todowrite')
)
SELECT t.trace_id, max(t.seq) AS seq,
    format('{} {} times with nothing changed in between, and failed each time: #{}',
        coalesce(any_value(replace(deed, 'wrote ', 'tried to change ')),
            concat_ws(' on ', 'called ' || t.tool, any_value(path))),
        count(*), array_to_string(list(t.seq ORDER BY t.seq)[:10], ', #')) AS message
FROM tries t
ASOF LEFT JOIN progress p ON p.trace_id = t.trace_id AND p.seq <= t.seq
LEFT JOIN executions e ON e.trace_id = t.trace_id AND e.seq = t.seq
GROUP BY t.trace_id, t.session_id, t.turn, t.tool, call, p.seq
HAVING count(*) > $most_identical_failures
