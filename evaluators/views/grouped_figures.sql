/*
description: >
  One row for each agent, each model, and each pair of the two, with the means of its traces' `figures`. Replays are
  left out, and so are cases that their driver could not run, and sessions with no prompt and no tool call.
columns:
  grouped_by: one of `agent`, `model` and `both`
  agent: the agent; null in a row for a model
  model: the model; null in a row for an agent
  traces: how many traces the group has
  seconds: the mean per trace
  model_seconds: the mean per trace
  tool_seconds: the mean per trace
  tool_calls: the mean per trace
  input_tokens: the mean per trace
  output_tokens: the mean per trace
  context_to_change_seconds: the mean per trace
  approvals: the mean per trace
  cost: the mean per trace
  approved_by: every channel that approved a call in the group
*/
SELECT ['both', 'agent', 'model'][grouping(agent, model) + 1] AS grouped_by, agent, model, count(*) AS traces,
    -- Decimals add up alike in any order, and floats do not.
    round(avg(COLUMNS('seconds$|^tool_calls$|^approvals$|_tokens$')::DECIMAL(38, 3)), 3),
    round(avg(TRY_CAST(cost AS DECIMAL(38, 10))), 8) AS cost,
    list_sort(list_distinct(flatten(list(approved_by)))) AS approved_by
FROM figures
WHERE trace_id NOT IN (SELECT trace_id FROM internal.scope WHERE replay_of NOTNULL OR unsupported NOTNULL)
    AND trace_id NOT IN (FROM unused_traces)
GROUP BY GROUPING SETS ((agent, model), (agent), (model))
