WITH {steps},

unmet AS (
    SELECT
        step.trace_id,
        step.seq,
        step.moment,
        step.deed || ', with no ' || {required} || ' after it' AS fault,
        coalesce(step.doubt, attempt.doubt, if(step.turn = cut.turn, 'the trace ends before its turn does', NULL))
            AS doubt
    FROM matched AS step
    ASOF LEFT JOIN (FROM required WHERE doubt IS NULL) AS done
        ON done.trace_id = step.trace_id AND done.moment >= step.moment
    ASOF LEFT JOIN required AS attempt ON attempt.trace_id = step.trace_id AND attempt.moment >= step.moment
    LEFT JOIN (SELECT trace_id, max(turn) AS turn FROM events WHERE outcome <> 'completed' GROUP BY ALL) AS cut
        ON cut.trace_id = step.trace_id
    WHERE done.moment IS NULL
)

{violations}
QUALIFY row_number() OVER (PARTITION BY trace_id ORDER BY doubt NULLS FIRST, moment DESC, fault) = 1
