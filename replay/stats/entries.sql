-- Makes `stats_entries`: one row for each thing that is counted, with when it happened and which model was at work.
-- It must lie between the moments `$1` and `$2`, where these are not null.

CREATE TABLE stats_entries AS
WITH moments AS (
    SELECT
        trace_id,
        seq,
        coalesce(last_value(ts IGNORE NULLS) OVER so_far, started_at) AS ts,
        coalesce(last_value(model IGNORE NULLS) OVER so_far, trace_model) AS model,
        kind IN ('model_call', 'tool_call') AS is_call
    FROM events
    WHERE NOT copied
    WINDOW so_far AS (PARTITION BY trace_id, session_id ORDER BY seq)
),

-- A trace's last call stands for what has no event of its own.
endings AS (
    SELECT
        trace_id,
        coalesce(max(seq) FILTER (is_call), min(seq)) AS last_seq
    FROM moments
    GROUP BY trace_id
),

-- Where a source gives one figure for several calls, they share it as their list prices would.
pools AS (
    SELECT
        trace_id,
        sum(cost) / sum(list_cost) AS to_reported
    FROM store.priced_calls
    WHERE is_reported
    GROUP BY trace_id
    HAVING count(cost) < count(list_cost) AND count(list_cost) = count(*) AND sum(list_cost) > 0
),

counted AS (
    SELECT
        trace_id,
        seq,
        model AS called_model,
        input_tokens,
        output_tokens,
        cache_read_tokens,
        cache_write_tokens,
        coalesce(if(is_reported, list_cost * to_reported, NULL), cost) AS cost,
        cost_estimated,
        unpriced
    FROM store.priced_calls
    LEFT JOIN pools USING (trace_id)
    UNION ALL BY NAME
    SELECT trace_id, seq, active_microseconds FROM busy_spans
    UNION ALL BY NAME
    SELECT trace_id, seq, true AS is_friction FROM friction
    UNION ALL BY NAME
    SELECT trace_id, coalesce(moments.seq, last_seq) AS seq, rule AS violated_rule
    FROM scores.violations
    JOIN endings USING (trace_id)
    LEFT JOIN moments USING (trace_id, seq)
    UNION ALL BY NAME
    SELECT trace_id, seq FROM moments JOIN endings USING (trace_id) WHERE is_call OR seq = last_seq
)

SELECT
    counted.* EXCLUDE (seq, called_model),
    coalesce(called_model, model) AS model,
    -- The quarter of an hour, on one of which every time zone's day begins.
    if(year(ts) BETWEEN 1970 AND 9998, epoch_ms(ts) // 900000 * 900, NULL) AS quarter
FROM counted
JOIN moments USING (trace_id, seq)
WHERE ($1::TIMESTAMPTZ IS NULL OR ts >= $1) AND ($2::TIMESTAMPTZ IS NULL OR ts <= $2)
