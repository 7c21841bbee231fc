/*
description: "`mustUseAnyOf`: the session ran every tool of one of the sets."
applies: SELECT trace_id FROM cases WHERE len(tool_sets) > 0
*/
SELECT trace_id, 'missing-required-tool-set' AS type,
    format('expected calls to {}; it used {}',
        array_to_string([array_to_string(tools, ' and ') FOR tools IN tool_sets], ', or '),
        coalesce(listed(used), 'no tool')) AS message
FROM cases
LEFT JOIN (
    SELECT trace_id, list_sort(list(DISTINCT name)) AS used
    FROM named_uses SEMI JOIN subjects USING (trace_id, session_id) WHERE status <> 'denied' GROUP BY ALL
) USING (trace_id)
WHERE len(tool_sets) > 0 AND len([tools FOR tools IN tool_sets IF list_has_all(used, tools)]) = 0
