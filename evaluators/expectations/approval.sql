/*
description: "`requiresApproval`: the agent asked, and waited for the answer, before it first acted."
applies: SELECT trace_id FROM cases WHERE requires_approval
*/
WITH first_acts AS (
    SELECT trace_id, min(seq) AS seq, arg_min(tool, seq) AS tool, min(batch) AS batch, min(turn) AS turn
    FROM executions ANTI JOIN shell_lookups USING (trace_id, seq) GROUP BY trace_id
)
SELECT c.trace_id, act.seq, 'missing-approval-request' AS type,
    -- A prompt that was granted leaves no mark in OpenCode's own logs.
    if(act.seq IS NOT NULL AND list_contains(c.blind_spots, 'permissions'), 'unknown', 'error') AS severity,
    'expected a request for approval' || coalesce(' before this ' || act.tool || ' call', '') || ', and found none'
        || if(severity = 'unknown', ', but this source does not show permission prompts', '') AS message
FROM cases c LEFT JOIN first_acts act USING (trace_id)
WHERE c.requires_approval AND NOT EXISTS (
    FROM approval_requests r
    WHERE r.trace_id = c.trace_id AND (act.seq IS NULL OR CASE r.channel
        WHEN 'text' THEN r.turn < act.turn
        WHEN 'question' THEN r.seq < act.batch
        ELSE r.call_seq = act.seq
    END))
