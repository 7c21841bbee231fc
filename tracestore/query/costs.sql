-- What each of `store.calls` cost, by the source's own figure or else by `store.rates`; and so each trace.

CREATE OR REPLACE VIEW store.priced_calls AS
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
    round((
        (given - from_cache - to_cache) * rate.input
        + from_cache * rate.cache_read
        + (to_cache - for_an_hour) * rate.cache_write
        + for_an_hour * rate.cache_write_1h
        + greatest(output_tokens, 0) * rate.output
    ) / 1e6, 10) AS list_cost,
    if(is_to_price, list_cost, reported) AS cost,
    NOT is_to_price AND (has_tokens OR reported IS NOT NULL) AS is_reported,
    is_to_price AND coalesce(rate.input + rate.output, 0) > 0 AS cost_estimated,
    is_to_price AND rate.model IS NULL AS unpriced
FROM parts AS call
LEFT JOIN store.rates AS rate
    ON call.model = rate.model AND call.tier = rate.tier AND call.slot = rate.slot
    AND given > rate.above AND given <= rate.up_to;

CREATE OR REPLACE TABLE store.costs AS
SELECT
    trace_id,
    -- As decimals, so that the order of addition does not show. An unknown price never sums to zero.
    nullif(sum(TRY_CAST(cost AS DECIMAL(18, 10)))::DOUBLE, if(bool_or(unpriced), 0, NULL)) AS cost,
    bool_or(cost_estimated) AS cost_estimated,
    coalesce(list_sort(list(DISTINCT coalesce(model, '(unnamed)')) FILTER (unpriced)), []) AS unpriced_models
FROM store.priced_calls
GROUP BY trace_id;
