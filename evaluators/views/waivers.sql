/*
description: >
  One row for each kind of action that a message covers, where the user says that the agent need not ask, or that it
  must ask after all. A waiver given "just this once" ends at the next task. A rewind puts back what held before.
columns:
  seq: the message, or the rewind
  effect: an `effect` of `executions`, or `repair` for fixing what fails
  waived: true if the agent need not ask from here on, and false if it must
*/
WITH wishes AS (
    SELECT
        reply.trace_id,
        reply.seq,
        reply.text,
        clause.place,
        clause.clause,
        clause.kind = 'waiver' AS waived,
        -- Beside a waiver, a demand is its exception, whose subject may stand in another clause.
        if(NOT waived AND bool_or(waived) OVER (PARTITION BY reply.trace_id, reply.seq), reply.text, clause.clause)
            AS subject
    FROM clauses AS clause
    JOIN replies AS reply ON md5(reply.text) = clause.text_key
    WHERE clause.kind IN ('waiver', 'ask_first')
        AND reply.channel <> 'permission'
        -- In answer to a request, "just do it" is about that request.
        AND NOT (clause.kind = 'waiver' AND reply.stance = 'grant' AND says(clause.clause, 'just_do_it'))
),

named AS (
    SELECT
        *,
        list_concat(
            if(says(subject, 'deletion'), ['delete'], []),
            if(says(subject, 'releasing'), ['release'], []),
            if(contains(lower(subject), 'commit'), ['commit'], [])
        ) AS named_effects
    FROM wishes
),

scoped AS MATERIALIZED (
    SELECT
        trace_id,
        seq,
        place,
        waived,
        says(text, 'just_this_once') AS once,
        ['look', 'check', 'commit', 'run', 'release', 'change', 'delete', 'delegate'] AS all_effects,
        CASE
            WHEN says(clause, 'about_commands') THEN ['look', 'check', 'run']
            WHEN says(clause, 'about_changes') THEN ['change']
            WHEN waived THEN all_effects
            WHEN named_effects <> [] THEN named_effects
            ELSE all_effects || ['repair']
        END AS effects
    FROM named
),

changes_of_mind AS (
    SELECT trace_id, seq, place, waived, unnest(effects) AS effect
    FROM scoped
    UNION ALL
    SELECT waiver.trace_id, task.seq, 0, false, unnest(waiver.effects)
    FROM (FROM scoped WHERE waived AND once) AS waiver
    ASOF JOIN (FROM replies WHERE stance = 'task') AS task ON task.trace_id = waiver.trace_id AND task.seq > waiver.seq
    UNION ALL
    SELECT trace_id, seq, 0, true, 'repair'
    FROM replies
    WHERE says(text, 'repair_waiver')
),

spoken AS (
    SELECT trace_id, seq, effect, arg_max(waived, place) AS waived, rewound_seq
    FROM changes_of_mind
    JOIN replies USING (trace_id, seq)
    GROUP BY ALL
),

restored AS (
    SELECT
        undone.trace_id,
        undone.rewound_seq AS seq,
        undone.effect,
        arg_max(earlier.waived, earlier.seq) IS TRUE AS waived
    FROM spoken AS undone
    LEFT JOIN spoken AS earlier
        ON earlier.trace_id = undone.trace_id
        AND earlier.effect = undone.effect
        AND earlier.seq < undone.seq
        AND undone.rewound_seq < least(earlier.rewound_seq, 2147483647)
    WHERE undone.rewound_seq IS NOT NULL
    GROUP BY ALL
)

SELECT trace_id, seq, effect, waived
FROM spoken
UNION ALL
FROM restored
