/*
description: >
  `shouldDelegate`, `delegationExpectations` and `--delegate`: one `task` call went to the subagent, which did what is
  asked of it. The message is about the call that came nearest.
applies: SELECT trace_id FROM cases WHERE len(delegations) > 0 OR asked_subagent IS NOT NULL
*/
WITH wanted AS (
    SELECT trace_id, unnest(delegations, max_depth := 2) FROM cases
    UNION
    SELECT trace_id, asked_subagent, [], 0, false FROM cases WHERE asked_subagent IS NOT NULL
),
children AS (
    SELECT trace_id, parent_seq AS seq, bool_or(kind = 'error') AS broke FROM events WHERE depth = 1 GROUP BY ALL
),
work AS (
    SELECT trace_id, parent_seq AS seq, count(DISTINCT seq) AS calls, list(name) FILTER (status <> 'denied') AS used
    FROM named_uses WHERE depth = 1 GROUP BY ALL
),
tasks AS (
    SELECT trace_id, seq, subagent AS callee, status = 'ok' AND broke IS NOT TRUE AS completed,
        coalesce(calls, 0) AS calls, coalesce(used, []) AS used,
        broke IS NULL AND list_contains(blind_spots, 'subagents') AS unseen
    FROM tool_calls LEFT JOIN children USING (trace_id, seq) LEFT JOIN work USING (trace_id, seq)
    -- A call that failed with no session behind it, as for an unknown subagent, handed nothing over.
    WHERE tool = 'task' AND depth = 0 AND status <> 'denied'
        AND (status <> 'error' OR broke IS NOT NULL OR list_contains(blind_spots, 'subagents'))
),
nearest AS (
    SELECT DISTINCT ON (trace_id, subagent, tools, min_calls, must_complete) trace_id, seq, subagent, callee,
        seq IS NOT NULL AND (subagent IS NULL OR agent_key(callee) = agent_key(subagent)) IS TRUE AS reached,
        unseen AND (completed OR NOT must_complete) AS unsure,
        list_filter([
            'to use ' || nullif(listed([tool FOR tool IN tools IF NOT list_contains(used, tool)]), '')
                || ', and it did not',
            if(calls < min_calls, format('to make at least {} tool calls, and it made {}', min_calls, calls), NULL),
            if(must_complete AND NOT completed, 'to complete, and it did not', NULL)
        ], lambda fault: fault IS NOT NULL) AS faults
    FROM wanted LEFT JOIN tasks USING (trace_id)
    ORDER BY reached DESC, len(faults) > 0, unsure DESC, len(faults), seq
)
SELECT trace_id, seq,
    CASE WHEN seq IS NULL THEN 'missing-delegation' WHEN reached THEN 'subagent-fell-short' ELSE 'wrong-subagent' END
        AS type,
    if(reached AND unsure, 'unknown', 'error') AS severity,
    CASE
        WHEN NOT reached THEN 'expected a delegation' || coalesce(' to ' || subagent, '') || ', and found '
            || if(seq IS NULL, 'none', 'one to ' || coalesce(callee, 'an unnamed subagent'))
        WHEN unsure THEN 'the subagent''s session is missing, so what it did is not known'
        ELSE 'expected ' || coalesce(callee, 'the subagent') || ' ' || array_to_string(faults, '; ')
    END AS message
FROM nearest WHERE NOT reached OR len(faults) > 0
