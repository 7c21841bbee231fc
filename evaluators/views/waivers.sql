/*
description: >
  Each time that the person said that the agent need not ask (`waived`), or must after all: a row for each `effect` of
  `executions` that it covers, and `repair` for mending what fails.
*/
WITH spoken AS (
    SELECT trace_id, seq, place, kind = 'waiver' AS waived, unnest(CASE
        WHEN kind = 'ask_first' AND says(clause, 'deletion') THEN ['delete']
        WHEN says(clause, 'about_releases') THEN ['release']
        WHEN says(clause, 'about_commands') THEN ['look', 'check', 'run']
        WHEN says(clause, 'about_changes') THEN ['change']
        ELSE ['look', 'check', 'release', 'run', 'change', 'delete', 'delegate'] || if(waived, [], ['repair']) END) AS effect
    FROM clauses JOIN replies USING (trace_id, seq)
    -- In answer to a request, "just do it" is about that request.
    WHERE kind = 'ask_first' OR kind = 'waiver' AND NOT (stance = 'grant' AND says(clause, 'go_ahead'))
    UNION ALL
    SELECT trace_id, seq, 0, true, 'repair' FROM replies WHERE says(text, 'repair_waiver')
)
SELECT trace_id, seq, effect, arg_max(waived, place) AS waived FROM spoken GROUP BY ALL
