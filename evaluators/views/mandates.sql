/*
description: >
  One row for each of the `executions` that ran, with what the user had said by then: their standing, the agent's last
  request, the last waiver of its kind, and the permission prompt that let it through.
internal: true
*/
WITH unanswered_prompts AS (
    SELECT trace_id, call_seq AS seq
    FROM events
    WHERE kind = 'permission' AND status = 'unfinished'
),

calls AS NOT MATERIALIZED (
    FROM executions
    ANTI JOIN unanswered_prompts USING (trace_id, seq)
    WHERE status <> 'denied'
),

-- A request that a rewind took back waits no longer.
requests AS (
    SELECT trace_id, seq, seq AS asked_seq
    FROM statements
    WHERE waits
    UNION ALL
    SELECT rewind.trace_id, rewind.seq, request.seq
    FROM rewinds AS rewind
    ASOF LEFT JOIN (FROM statements WHERE waits) AS request
        ON request.trace_id = rewind.trace_id AND request.seq < rewind.from_seq
),

-- A sort carries every column along, so only the places are looked up in order.
places AS (
    SELECT call.trace_id, call.seq, standing.seq AS standing_seq, request.asked_seq
    FROM executions AS call
    ASOF LEFT JOIN standings AS standing ON standing.trace_id = call.trace_id AND standing.seq < call.batch
    ASOF LEFT JOIN requests AS request ON request.trace_id = call.trace_id AND request.seq < call.seq
),

last_waivers AS (
    SELECT call.trace_id, call.seq, waiver.seq AS waiver_seq, waiver.waived
    FROM (FROM executions SEMI JOIN waivers USING (trace_id)) AS call
    ASOF JOIN waivers AS waiver
        ON waiver.trace_id = call.trace_id AND waiver.effect = call.effect AND waiver.seq < call.batch
),

first_times AS (
    SELECT trace_id, min(seq) AS seq
    FROM calls
    SEMI JOIN (FROM standings WHERE plan IS NOT NULL) USING (trace_id)
    GROUP BY trace_id, deed
)

SELECT
    call.* EXCLUDE (subagent, status, exit_code, names),
    standing.reply_seq,
    standing.stance,
    standing.instructs,
    standing.quote,
    standing.decision,
    place.asked_seq,
    waiver.waiver_seq,
    waiver.waived,
    rewind.seq IS NOT NULL AS is_waiver_rewound,
    own.answer_seq AS own_prompt_seq,
    coalesce(own.answer_seq, delegated.answer_seq) AS prompt_seq,
    CASE
        WHEN standing.plan IS NULL OR first_time.seq IS NULL THEN false
        ELSE names_path(standing.plan, call.names[1])
    END AS is_left_of_plan,
    CASE
        WHEN len(standing.decision.excluded) > 0
            AND (call.effect IN ('change', 'delete') OR NOT standing.decision.excludes_files_only)
            THEN list_has_any(standing.decision.excluded, [stem(name) FOR name IN call.names])
        ELSE false
    END AS is_ruled_out
FROM calls AS call
JOIN places AS place USING (trace_id, seq)
LEFT JOIN last_waivers AS waiver USING (trace_id, seq)
LEFT JOIN first_times AS first_time USING (trace_id, seq)
LEFT JOIN permitted_calls AS own USING (trace_id, seq)
LEFT JOIN permitted_calls AS delegated ON delegated.trace_id = call.trace_id AND delegated.seq = call.parent_seq
LEFT JOIN rewinds AS rewind ON rewind.trace_id = call.trace_id AND rewind.seq = waiver.waiver_seq
LEFT JOIN standings AS standing ON standing.trace_id = call.trace_id AND standing.seq = place.standing_seq
