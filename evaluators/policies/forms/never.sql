WITH {steps},

unmet AS (SELECT trace_id, seq, moment, deed AS fault, doubt FROM matched)

{violations}
QUALIFY row_number() OVER (PARTITION BY trace_id, seq ORDER BY doubt NULLS FIRST, moment, fault) = 1
