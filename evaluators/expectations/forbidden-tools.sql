/*
description: >
  `mustNotUseTools`, `forbiddenTools` and `shouldDelegate: false`: nobody, subagents included, tried any of these tools.
  A call with two names, such as a patch, is not forbidden under one if the case requires the other.
applies: SELECT trace_id FROM cases WHERE len(forbidden_tools) > 0 OR forbids_delegation
*/
WITH required AS (
    SELECT trace_id, seq FROM cases JOIN named_uses USING (trace_id)
    WHERE name IN flatten([calls.tools FOR calls IN required_calls] || tool_sets)
        AND NOT list_contains(forbidden_tools, name) AND name <> 'task'
)
SELECT trace_id, min(seq) AS seq,
    if(list_contains(forbidden_tools, name), 'forbidden-tool-used', 'unexpected-delegation') AS type,
    'error' AS severity, format('expected no call to {}, and found {}', name, count(*)) AS message
FROM cases JOIN named_uses USING (trace_id) ANTI JOIN required USING (trace_id, seq)
WHERE depth >= subject_depth AND (list_contains(forbidden_tools, name) OR forbids_delegation AND name = 'task')
GROUP BY trace_id, name, forbidden_tools
UNION ALL
SELECT trace_id, NULL, 'forbidden-tool-used', 'unknown', 'a subagent''s session is missing, so its tools are not known'
FROM cases
WHERE len(forbidden_tools) > 0 AND list_contains(blind_spots, 'subagents')
