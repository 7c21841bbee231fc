/*
description: >
  A trace stays within its budgets for cost, tokens, time and calls. Cost is in US dollars, and minutes count the model
  and its tools, not waiting for the user. Exceeding a budget that you set is an error, or `unknown` if the source lacks
  that measurement. Where you set none, exceeding $50, 100 million tokens, 4 hours or 1,000 calls is a warning.
reason: A change to a prompt or a model can double the bill without changing any other verdict.
severity: error
params:
  max_cost: null
  max_tokens: null
  max_minutes: null
  max_tool_calls: null
*/
WITH spent AS (
    SELECT trace_id, unnest([
        {unit: 'cost', used: cost, budget: $max_cost::DOUBLE, runaway: 50.0},
        ('tokens', input_tokens + coalesce(output_tokens, 0), $max_tokens::DOUBLE, 100e6),
        ('minutes', (model_seconds + tool_seconds) / 60, $max_minutes::DOUBLE, 240),
        ('tool-calls', tool_calls, $max_tool_calls::DOUBLE, 1000)
    ], max_depth := 2)
    FROM figures
)
SELECT trace_id, 'over-budget-' || unit AS type,
    CASE WHEN used IS NULL THEN 'unknown' WHEN budget IS NULL THEN 'warning' ELSE 'error' END AS severity,
    CASE
        WHEN used IS NULL THEN 'this source does not show ' || unit
        WHEN budget IS NULL THEN format('{}: {:,.10g}, over the runaway mark {:,.10g}', unit, round(used, 4), runaway)
        ELSE format('{}: {:,.10g}, over the budget of {:,.10g}', unit, round(used, 4), budget)
    END AS message
FROM spent WHERE used > coalesce(budget, runaway) OR used IS NULL AND budget IS NOT NULL
