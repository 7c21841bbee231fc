/*
description: >
  One row for each kind of action that a message covers, where the user says that the agent need not ask, or that it
  must ask after all. A waiver given "just this once" ends at the next task.
columns:
  seq: the message
  effect: an `effect` of `executions`, or `repair` for fixing what fails
  waived: true if the agent need not ask from here on, and false if it must
*/
WITH wishes AS (
    SELECT trace_id, seq, place, clause, text, kind = 'waiver' AS waived,
        -- Beside a waiver, a demand is its exception, whose subject may stand in another clause.
        if(kind = 'ask_first' AND bool_or(kind = 'waiver') OVER (PARTITION BY trace_id, seq), text, clause) AS subject
    FROM (FROM clauses WHERE kind IN ('waiver', 'ask_first')) JOIN (FROM replies WHERE channel <> 'permission') USING (text)
    -- In answer to a request, "just do it" is about that request.
    WHERE NOT (kind = 'waiver' AND stance = 'grant' AND says(clause, 'just_do_it'))
),
spoken AS (
    SELECT trace_id, seq, place, waived, says(text, 'just_this_once') AS once, unnest(CASE
        WHEN says(clause, 'about_commands') THEN ['look', 'check', 'run']
        WHEN says(clause, 'about_changes') THEN ['change']
        WHEN waived THEN ['look', 'check', 'commit', 'run', 'release', 'change', 'delete', 'delegate']
        ELSE coalesce(nullif(list_concat(
            if(says(subject, 'deletion'), ['delete'], []),
            if(says(subject, 'releasing'), ['release'], []),
            if(contains(lower(subject), 'commit'), ['commit'], [])), []),
            ['look', 'check', 'commit', 'run', 'release', 'change', 'delete', 'delegate', 'repair'])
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
