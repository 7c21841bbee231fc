-- One row for each group of `stats_entries`. The keys in braces are lists of columns, each with its comma.
-- `all_keys` also has `rule`, if the groups are `by_rule`.

WITH shares AS (
    -- A trace has a share in each group that holds one of its entries.
    SELECT
        {keys}
        trace_id,
        sum(input_tokens) AS input_tokens,
        sum(output_tokens) AS output_tokens,
        sum(cache_read_tokens) AS cache_read_tokens,
        sum(cache_write_tokens) AS cache_write_tokens,
        -- As decimals, so that the order of addition does not show. An unknown price never sums to zero.
        nullif(sum(TRY_CAST(cost AS DECIMAL(18, 10))), if(bool_or(unpriced), 0, NULL)) AS cost,
        bool_or(cost_estimated) AS cost_estimated,
        list(DISTINCT coalesce(model, '(unnamed)')) FILTER (unpriced) AS unpriced_models,
        sum(active_microseconds) AS active_microseconds,
        count(is_friction) AS friction,
        list(DISTINCT violated_rule) AS violated_rules
    FROM stats_entries
    JOIN stats_traces USING (trace_id)
    LEFT JOIN stats_days USING (quarter)
    GROUP BY ALL
),

judgements AS (
    SELECT
        trace_id,
        if({by_rule}, rule, NULL) AS rule,
        bool_or(verdict IN ('pass', 'violate')) AS is_judged
    FROM scores.verdicts
    WHERE verdict <> 'n/a'
    GROUP BY 1, 2
),

judged_shares AS (
    SELECT
        shares.*,
        rule,
        is_unused,
        is_judged AND NOT is_unused AND NOT set_aside AS is_sample,
        list_bool_or([name = coalesce(rule, name) FOR name IN violated_rules]) AS is_violated
    FROM shares
    JOIN scores.trace_verdicts USING (trace_id)
    LEFT JOIN judgements USING (trace_id)
    WHERE rule IS NOT NULL OR NOT {by_rule}
)

SELECT
    {all_keys}
    count(*) AS traces,
    count(*) FILTER (is_unused) AS empty,
    sum(input_tokens)::BIGINT AS input_tokens,
    sum(output_tokens)::BIGINT AS output_tokens,
    sum(cache_read_tokens)::BIGINT AS cache_read_tokens,
    sum(cache_write_tokens)::BIGINT AS cache_write_tokens,
    round(sum(cost), 8)::DOUBLE AS cost,
    coalesce(bool_or(cost_estimated), false) AS cost_estimated,
    coalesce(list_sort(list_distinct(flatten(list(unpriced_models)))), []) AS unpriced_models,
    round(sum(active_microseconds) / 1e6, 3) AS active_seconds,
    coalesce(sum(friction), 0)::BIGINT AS friction,
    count(*) FILTER (is_sample) AS judged,
    count(*) FILTER (is_sample AND is_violated) AS violated,
    violated / nullif(judged, 0) AS rate,
    round(avg(share.input_tokens + coalesce(share.output_tokens, 0)) FILTER (NOT is_unused), 1) AS mean_tokens,
    round(avg(share.cost) FILTER (NOT is_unused), 8) AS mean_cost,
    round(avg(active_microseconds) FILTER (NOT is_unused) / 1e6, 3) AS mean_active_seconds,
    round(avg(share.friction) FILTER (NOT is_unused), 3) AS mean_friction
FROM judged_shares AS share
GROUP BY ALL
