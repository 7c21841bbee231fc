/*
description: >
  A forbidden tool that nothing says is real is not one letter from a tool that the agent called, since it would
  forbid nothing. `get_price` and `set_price` are two tools, and so are `step1` and `step2`.
applies: SELECT trace_id FROM cases WHERE list_has_any(forbidden_tools, unknown_tools)
*/
WITH forbidden AS (
    SELECT
        trace_id,
        unnest(list_intersect(forbidden_tools, unknown_tools)) AS name
    FROM cases
),

unnamed_calls AS (
    SELECT
        trace_id,
        seq,
        unnest([native_tool, split_part(native_tool, '__', -1)]) AS called
    FROM tool_calls
    WHERE (trace_id, seq) NOT IN (
        SELECT (trace_id, seq) FROM named_uses JOIN cases USING (trace_id) WHERE list_contains(named_tools, name))
)

SELECT
    trace_id,
    min(seq) AS seq,
    'forbidden-tool-misspelt' AS type,
    format('the case forbids {0}, and the agent called {1}; mend the name, or if {0} is a tool too, add it to `tools` '
        || 'in evals/trace.yaml', name, min(called)) AS message
FROM forbidden
JOIN unnamed_calls USING (trace_id)
WHERE len(name) > 5
    AND damerau_levenshtein(tool_key(name), tool_key(called)) = 1
    AND regexp_replace(tool_key(name), '[gs]et|\d', '', 'g') <> regexp_replace(tool_key(called), '[gs]et|\d', '', 'g')
GROUP BY trace_id, name
