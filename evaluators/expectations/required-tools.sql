/*
description: "`mustUseTools`: the top-level session ran each of these tools. A call that was refused did not run."
*/
SELECT trace_id, 'missing-required-tool' AS type, 'expected a call to ' || wanted || ', and none ran' AS message
FROM (SELECT trace_id, unnest(must_use_tools) AS wanted FROM cases) c
WHERE NOT EXISTS (
    FROM tool_uses u WHERE u.trace_id = c.trace_id AND u.name = lower(wanted) AND u.depth = 0 AND u.status <> 'denied')
