/*
description: "`mustNotUseTools`: nobody, subagents included, tried any of these tools."
*/
SELECT trace_id, min(seq) AS seq, 'forbidden-tool-used' AS type, 'error' AS severity,
    format('expected no call to {}, and found {}', name, count(*)) AS message
FROM cases JOIN tool_uses USING (trace_id)
WHERE list_contains([lower(tool) FOR tool IN must_not_use_tools], name)
GROUP BY trace_id, name
UNION ALL
SELECT trace_id, NULL, 'forbidden-tool-used', 'unknown', 'a subagent''s session is missing, so its tools are not known'
FROM cases
WHERE len(must_not_use_tools) > 0 AND list_contains(blind_spots, 'subagents')
