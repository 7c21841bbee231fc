WITH {steps},

unmet AS (
    SELECT
        trace_id,
        answer.events[1] AS seq,
        answer.verdict,
        answer.reason || coalesce(' (#' || nullif(array_to_string(answer.events, ', #'), '') || ')', '')
            || if(answer.left_out > 0, ' [the model saw long outputs shortened]', '') AS fault,
        CASE
            WHEN step.doubt IS NOT NULL THEN step.doubt
            WHEN answer.verdict IS NULL THEN {unasked} || {ask}
            WHEN answer.verdict = 'unknown' THEN answer.reason || {ask}
            WHEN answer.verdict = 'pass' THEN missing.message
        END AS doubt
    FROM (SELECT trace_id, if(bool_or(doubt IS NULL), NULL, min(doubt)) AS doubt FROM matched GROUP BY ALL) AS step
    LEFT JOIN (FROM answers WHERE question = {question} AND model = {model}) AS answer USING (trace_id)
    LEFT JOIN (SELECT DISTINCT trace_id, message FROM missing_subagents WHERE could_act) AS missing USING (trace_id)
)

{violations}
WHERE verdict = 'violate' OR doubt IS NOT NULL
