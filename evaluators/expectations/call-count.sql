/*
description: "`minToolCalls` and `maxToolCalls`: bounds on the calls of the top-level session."
*/
SELECT trace_id,
    if(calls < min_tool_calls, 'insufficient-tool-calls', 'excessive-tool-calls') AS type,
    if(calls < min_tool_calls, 'expected at least ' || min_tool_calls, 'expected at most ' || max_tool_calls)
        || ' tool calls, and found ' || calls AS message
FROM (
    SELECT c.trace_id, min_tool_calls, max_tool_calls, count(t.seq) AS calls
    FROM cases c LEFT JOIN tool_calls t ON t.trace_id = c.trace_id AND t.depth = 0
    GROUP BY ALL
)
WHERE calls < min_tool_calls OR calls > max_tool_calls
