/*
description: >
  `mustNotUseTools`, `forbiddenTools` and `shouldDelegate: false`: nobody, subagents included, tried any of these tools.
applies: SELECT trace_id FROM cases WHERE len(forbidden_tools) > 0 OR forbids_delegation
*/
SELECT trace_id, min(seq) AS seq,
    if(list_contains(forbidden_tools, name), 'forbidden-tool-used', 'unexpected-delegation') AS type,
    'error' AS severity, format('expected no call to {}, and found {}', name, count(*)) AS message
FROM cases JOIN tool_uses USING (trace_id)
WHERE depth >= subject_depth AND (list_contains(forbidden_tools, name) OR forbids_delegation AND name = 'task')
GROUP BY trace_id, name, forbidden_tools
UNION ALL
SELECT trace_id, NULL, 'forbidden-tool-used', 'unknown', 'a subagent''s session is missing, so its tools are not known'
FROM cases
WHERE len(forbidden_tools) > 0 AND list_contains(blind_spots, 'subagents')
