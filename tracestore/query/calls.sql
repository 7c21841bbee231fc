-- One row for each model call, with the source's own figure for its cost, and whether it needs an estimate.

CREATE OR REPLACE VIEW store.calls AS
WITH calls AS (
    SELECT
        trace_id, seq, batch, session_id, turn, ts, end_ts, started_at, source, replay_of, service_tier,
        coalesce(model, trace_model) AS model,
        input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cache_write_1h_tokens, reasoning_tokens,
        coalesce(input_tokens, 0) > 0 OR coalesce(output_tokens, 0) > 0 AS has_tokens,
        -- OpenCode says 0 where it knows no price, as under a subscription.
        if(source = 'opencode' AND cost = 0 AND has_tokens, NULL, cost) AS reported
    FROM events
    WHERE NOT copied AND (kind = 'model_call' OR coalesce(input_tokens, output_tokens, cost) IS NOT NULL)
),

-- These sources give one figure for all the calls up to it, subagents' too.
running_totals AS (
    SELECT
        trace_id,
        max(seq) AS last_seq,
        max(coalesce(end_ts, ts)) AS last_ts
    FROM calls
    WHERE source IN ('claude-code', 'atif', 'written') AND reported IS NOT NULL
    GROUP BY trace_id
)

SELECT
    calls.*,
    has_tokens AND reported IS NULL AND replay_of IS NULL
        AND (batch <= last_seq OR ts < last_ts) IS NOT TRUE AS is_to_price,
    coalesce(service_tier, '') AS tier,
    -- The half hour in which it began. An undated call has today's prices.
    epoch_ms(greatest(coalesce(ts, started_at, today()), '2020-01-01'::TIMESTAMPTZ)) // 1800000 AS slot
FROM calls
LEFT JOIN running_totals USING (trace_id);
