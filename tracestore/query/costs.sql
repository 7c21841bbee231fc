-- What each model call cost: the source's own figure, else an estimate from `store.rates`, which `prices.py` fills in.

CREATE TABLE store.rates (
    model VARCHAR, tier VARCHAR, slot BIGINT, above BIGINT, up_to BIGINT,
    input DOUBLE, cache_read DOUBLE, cache_write DOUBLE, cache_write_1h DOUBLE, output DOUBLE);

CREATE VIEW store.calls AS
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

CREATE VIEW store.priced_calls AS
WITH parts AS (
    -- No part can be more than its whole, whatever a source says.
    SELECT
        *,
        greatest(input_tokens, 0) AS given,
        least(greatest(cache_read_tokens, 0), given) AS from_cache,
        least(greatest(cache_write_tokens, 0), given - from_cache) AS to_cache,
        least(greatest(cache_write_1h_tokens, 0), to_cache) AS for_an_hour
    FROM store.calls
)

SELECT
    trace_id, seq, session_id, turn, ts, call.model, service_tier,
    input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cache_write_1h_tokens, reasoning_tokens,
    if(is_to_price, round((
        (given - from_cache - to_cache) * rate.input
        + from_cache * rate.cache_read
        + (to_cache - for_an_hour) * rate.cache_write
        + for_an_hour * rate.cache_write_1h
        + greatest(output_tokens, 0) * rate.output
    ) / 1e6, 10), reported) AS cost,
    is_to_price AND coalesce(rate.input + rate.output, 0) > 0 AS cost_estimated,
    is_to_price AND rate.model IS NULL AS unpriced
FROM parts AS call
LEFT JOIN store.rates AS rate
    ON call.model = rate.model AND call.tier = rate.tier AND call.slot = rate.slot
    AND given > rate.above AND given <= rate.up_to;

CREATE VIEW store.costs AS
SELECT
    trace_id,
    -- As decimals, so that the order of addition does not show. An unknown price never sums to zero.
    nullif(sum(TRY_CAST(cost AS DECIMAL(18, 10)))::DOUBLE, if(bool_or(unpriced), 0, NULL)) AS cost,
    bool_or(cost_estimated) AS cost_estimated,
    coalesce(list_sort(list(DISTINCT coalesce(model, '(unnamed)')) FILTER (unpriced)), []) AS unpriced_models
FROM store.priced_calls
GROUP BY trace_id;
