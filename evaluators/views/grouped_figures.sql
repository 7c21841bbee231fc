/*
description: >
  The mean of each of the `figures` over the `traces` of a group, and every channel that approved in it. `grouped_by`
  is `agent`, `model` or `both`.
*/
SELECT ['both', 'agent', 'model'][grouping(agent, model) + 1] AS grouped_by, agent, model, count(*) AS traces,
    round(avg(COLUMNS('seconds$|^tool_calls$|^approvals$|_tokens$')), 3), round(avg(cost), 8) AS cost,
    list_sort(list_distinct(flatten(list(approved_by)))) AS approved_by
FROM figures
GROUP BY GROUPING SETS ((agent, model), (agent), (model))
