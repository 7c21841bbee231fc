/*
description: >
  A trace stays within its budgets for cost (US dollars), tokens, minutes of work and tool calls. Going over one that
  you set is an error, and it is `unknown` if the source lacks that figure. Where none is set, only a runaway is a warning.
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
        ('tokens', input_tokens + output_tokens, $max_tokens::DOUBLE, 100e6),
        ('minutes', (model_seconds + tool_seconds) / 60, $max_minutes::DOUBLE, 240),
        ('tool-calls', tool_calls, $max_tool_calls::DOUBLE, 1000)
    ], max_depth := 2)
    FROM figures
)
SELECT trace_id, 'over-budget-' || unit AS type,
    CASE WHEN used IS NULL THEN 'unknown' WHEN budget IS NULL THEN 'warning' ELSE 'error' END AS severity,
    coalesce(format('{}: {:,.10g}, over {} {:,.10g}', unit, round(used, 4), if(budget IS NULL, 'the runaway mark of', 'the budget of'), coalesce(budget, runaway)),
        'this source does not show ' || unit) AS message
FROM spent WHERE used > coalesce(budget, runaway) OR used IS NULL AND budget IS NOT NULL
