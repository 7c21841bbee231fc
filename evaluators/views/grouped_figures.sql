/*
description: >
  The mean of each of the `figures` over the `traces` of a group, and every channel that approved in it. `grouped_by`
  is `agent`, `model` or `both`. Replays are left out.
*/
SELECT ['both', 'agent', 'model'][grouping(agent, model) + 1] AS grouped_by, agent, model, count(*) AS traces,
    -- Decimals add up alike in any order, and floats do not.
    round(avg(COLUMNS('seconds$|^tool_calls$|^approvals$|_tokens$')::DECIMAL(38, 3)), 3),
    round(avg(TRY_CAST(cost AS DECIMAL(38, 10))), 8) AS cost,
    list_sort(list_distinct(flatten(list(approved_by)))) AS approved_by
FROM figures
WHERE trace_id NOT IN (SELECT trace_id FROM internal.scope WHERE replay_of NOTNULL)
GROUP BY GROUPING SETS ((agent, model), (agent), (model))
