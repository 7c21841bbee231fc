WITH {steps},

unmet AS (
    SELECT
        trace_id,
        step.seq,
        step.moment,
        step.deed || ', with no ' || {required} AS fault,
        coalesce(step.doubt, attempt.doubt, if(step.turn = cut.turn, 'the trace ends before its turn does', NULL))
            AS doubt
    FROM matched AS step
    LEFT JOIN (SELECT trace_id, min(doubt) AS doubt FROM required GROUP BY ALL) AS attempt USING (trace_id)
    LEFT JOIN (SELECT trace_id, max(turn) AS turn FROM events WHERE outcome <> 'completed' GROUP BY ALL) AS cut
        USING (trace_id)
    ANTI JOIN (FROM required WHERE doubt IS NULL) USING (trace_id)
)

{violations}
QUALIFY row_number() OVER (PARTITION BY trace_id ORDER BY doubt NULLS FIRST, moment, fault) = 1
