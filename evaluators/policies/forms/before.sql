WITH {steps},

unmet AS (
    SELECT
        step.trace_id,
        step.seq,
        step.moment,
        step.deed || ', with no successful ' || {required} || coalesce(' since #' || sure_reset.seq, ' before it')
            || if(failure.moment >= sure_reset.moment, '; the one at #' || failure.seq || ' failed', '') AS fault,
        CASE
            WHEN step.doubt IS NOT NULL THEN step.doubt
            WHEN sure_reset.moment IS NULL THEN reset.doubt
            WHEN success.moment >= sure_reset.moment THEN reset.doubt
            WHEN attempt.moment >= sure_reset.moment
                THEN coalesce(attempt.doubt, 'the trace does not show whether #' || attempt.seq || ' succeeded')
        END AS doubt
    FROM matched AS step
    -- A missing subagent may have taken both steps.
    ASOF JOIN resets AS reset
        ON reset.trace_id = step.trace_id AND reset.moment < step.moment + (step.tools IS NULL)::INTEGER
    ASOF LEFT JOIN (FROM resets WHERE doubt IS NULL) AS sure_reset
        ON sure_reset.trace_id = step.trace_id AND sure_reset.moment < step.moment
    ASOF LEFT JOIN (FROM required WHERE doubt IS NULL AND result = 'ok') AS success
        ON success.trace_id = step.trace_id AND success.moment < step.moment
    ASOF LEFT JOIN (FROM required WHERE result <> 'failed') AS attempt
        ON attempt.trace_id = step.trace_id AND attempt.moment < step.moment
    ASOF LEFT JOIN (FROM required WHERE result = 'failed') AS failure
        ON failure.trace_id = step.trace_id AND failure.moment < step.moment
    WHERE (success.moment >= reset.moment) IS NOT TRUE
        -- What follows `&&` runs only after a success.
        AND (attempt.moment >= reset.moment AND attempt.fits AND attempt.seq = step.seq
            AND attempt.guards_to >= step.place) IS NOT TRUE
)

{violations}
QUALIFY row_number() OVER (PARTITION BY trace_id, seq ORDER BY doubt NULLS FIRST, moment, fault) = 1
