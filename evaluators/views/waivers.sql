/*
description: >
  Each time that the person said that the agent need not ask (`waived`), or must after all: a row for each `effect` of
  `executions` that it covers, and `repair` for mending what fails. A waiver "just this once" ends at the next task.
*/
WITH wishes AS (
    SELECT trace_id, seq, place, clause, c.text, kind = 'waiver' AS waived,
        -- Beside a waiver, a demand is its exception, whose subject may stand in another clause.
        if(kind = 'ask_first' AND bool_or(kind = 'waiver') OVER (PARTITION BY trace_id, seq), c.text, clause) AS subject
    FROM clauses c JOIN replies USING (trace_id, seq)
    -- In answer to a request, "just do it" is about that request.
    WHERE kind = 'ask_first' OR kind = 'waiver' AND NOT (stance = 'grant' AND says(clause, 'just_do_it'))
),
spoken AS (
    SELECT trace_id, seq, place, waived, says(text, 'just_this_once') AS once, unnest(CASE
        WHEN says(clause, 'about_commands') THEN ['look', 'check', 'run']
        WHEN says(clause, 'about_changes') THEN ['change']
        WHEN NOT waived AND says(subject, 'deletion') THEN ['delete']
        WHEN NOT waived AND says(subject, 'releasing') THEN ['release']
        ELSE ['look', 'check', 'release', 'run', 'change', 'delete', 'delegate'] || if(waived, [], ['repair'])
    END) AS effect
    FROM wishes
)
SELECT trace_id, seq, effect, arg_max(waived, place) AS waived
FROM (
    SELECT trace_id, seq, place, waived, effect FROM spoken
    UNION ALL
    SELECT s.trace_id, task.seq, 0, false, effect
    FROM (FROM spoken WHERE waived AND once) s
    ASOF JOIN (FROM replies WHERE stance = 'task') task ON task.trace_id = s.trace_id AND task.seq > s.seq
    UNION ALL
    SELECT trace_id, seq, 0, true, 'repair' FROM replies WHERE says(text, 'repair_waiver'))
GROUP BY ALL
