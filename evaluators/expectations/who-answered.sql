/*
description: The agent that was asked for, and `expectedAgent` and `expectedModel`, gave every answer.
applies: SELECT trace_id FROM cases WHERE coalesce(asked_agent, agent, expected_agent, expected_model) IS NOT NULL
*/
WITH responses AS (
    SELECT trace_id, session_id, depth, seq, agent, model FROM events
    WHERE NOT copied AND (kind = 'tool_call' OR kind = 'message' AND author = 'agent')
),
wishes AS (
    SELECT trace_id, seq, 'agent' AS what, coalesce(asked_agent, c.agent) AS wanted, a.agent AS found
    FROM cases c JOIN responses a USING (trace_id) WHERE depth = 0 AND a.agent IS NOT NULL
    UNION ALL
    SELECT trace_id, seq, unnest(['agent', 'model']), unnest([expected_agent, expected_model]), unnest([a.agent, model])
    FROM cases JOIN responses a USING (trace_id) SEMI JOIN subjects USING (trace_id, session_id)
)
SELECT trace_id, min(seq) AS seq, 'wrong-' || what AS type, if(found IS NULL, 'unknown', 'error') AS severity,
    format('expected the {} {} to answer, and {}', what, wanted, coalesce(found || ' did', 'the trace names none'))
        AS message
FROM wishes
WHERE wanted IS NOT NULL
    AND if(what = 'agent', agent_key(found) = agent_key(wanted), path_ends_with(found, wanted)) IS NOT TRUE
GROUP BY trace_id, what, wanted, found
