WITH {steps}

SELECT
    trace_id,
    seq,
    if(doubt IS NULL, {severity}, 'unknown') AS severity,
    coalesce(doubt, deed) AS message
FROM matched
QUALIFY row_number() OVER (PARTITION BY trace_id, seq ORDER BY doubt NULLS FIRST, moment, deed) = 1
