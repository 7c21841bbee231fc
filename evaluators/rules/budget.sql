/*
description: >
  A trace stays within its budgets for cost, tokens, time and calls. Cost is in US dollars, and minutes count the model
  and its tools, not waiting for the user. Exceeding a budget that you set is an error, or `unknown` if the source lacks
  that measurement or a model has no [price](exploring.md#cost). Where you set none, a runaway is a warning: a single
  prompt that took over $50, 4 hours, 1,000 calls, or 100 million tokens besides those read from the cache.
reason: A change to a prompt or a model can double the bill without changing any other verdict.
severity: error
params:
  max_cost: null
  max_tokens: null
  max_minutes: null
  max_tool_calls: null
*/
-- One row for each measure in which a trace is over its budget, or ran away.
WITH totals AS (
    SELECT
        trace_id,
        unnest([
            {unit: 'cost', used: cost, budget: $max_cost::DOUBLE},
            ('tokens', input_tokens + coalesce(output_tokens, 0), $max_tokens::DOUBLE),
            ('minutes', (model_seconds + tool_seconds) / 60, $max_minutes::DOUBLE),
            ('tool-calls', tool_calls, $max_tool_calls::DOUBLE)
        ], max_depth := 2)
    FROM traces
    LEFT JOIN trace_times USING (trace_id)
),

-- A long session is the person's choice. What runs away is the work between two of their prompts.
turns AS (
    SELECT
        trace_id,
        turn,
        min(seq) FILTER (kind = 'message' AND author = 'human') AS prompt_seq,
        count(*) FILTER (kind = 'tool_call') AS tool_calls
    FROM events
    WHERE NOT copied
    GROUP BY trace_id, turn
),

turn_spending AS (
    SELECT
        trace_id,
        turn,
        sum(TRY_CAST(cost AS DECIMAL(18, 10)))::DOUBLE AS cost,
        sum(input_tokens - coalesce(cache_read_tokens, 0) + coalesce(output_tokens, 0)) AS uncached_tokens
    FROM model_calls
    GROUP BY trace_id, turn
),

pricing AS (
    SELECT
        trace_id,
        'cost' AS unit,
        if(bool_or(cost_estimated), 'about ', NULL) AS about,
        string_agg(DISTINCT coalesce(model, 'an unnamed model'), ', ' ORDER BY coalesce(model, 'an unnamed model'))
            FILTER (unpriced) AS unpriced_models
    FROM model_calls
    GROUP BY trace_id
),

turn_measures AS (
    SELECT
        trace_id,
        prompt_seq,
        unnest([
            {unit: 'cost', used: cost, mark: 50.0, noun: 'dollars'},
            ('tokens', uncached_tokens, 100e6, 'uncached tokens'),
            ('minutes', active_microseconds / 60e6, 240, 'minutes of work'),
            ('tool-calls', tool_calls, 1000, 'tool calls')
        ], max_depth := 2)
    FROM turns
    LEFT JOIN turn_times USING (trace_id, turn)
    LEFT JOIN turn_spending USING (trace_id, turn)
),

runaways AS (
    FROM turn_measures
    WHERE used > mark
    QUALIFY row_number() OVER (PARTITION BY trace_id, unit ORDER BY used DESC, prompt_seq) = 1
)

SELECT
    trace_id,
    NULL AS seq,
    'over-budget-' || unit AS type,
    if(used > budget, 'error', 'unknown') AS severity,
    CASE
        WHEN used > budget
            THEN format('{}: {}{:,.10g}, over the budget of {:,.10g}', unit, concat(about), round(used, 4), budget)
        WHEN unpriced_models IS NOT NULL THEN 'there is no price for ' || unpriced_models
        ELSE 'this source does not show ' || unit
    END AS message
FROM totals
LEFT JOIN pricing USING (trace_id, unit)
WHERE budget IS NOT NULL AND (used IS NULL OR used > budget OR unpriced_models IS NOT NULL)

UNION ALL

SELECT
    trace_id,
    prompt_seq,
    'over-budget-' || unit,
    'warning',
    format(
        'one prompt took {}{:,.10g} {}, over the runaway mark of {:,.10g}', concat(about), round(used, 2), noun, mark
    )
FROM runaways
LEFT JOIN pricing USING (trace_id, unit)
ANTI JOIN (FROM totals WHERE budget IS NOT NULL) USING (trace_id, unit)
