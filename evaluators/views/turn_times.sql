/*
description: One row for each turn that has times, with how long the agent was at work in it.
internal: true
*/
SELECT
    trace_id,
    turn,
    sum(active_microseconds)::BIGINT AS active_microseconds,
    sum(model_microseconds)::BIGINT AS model_microseconds
FROM busy_spans
GROUP BY ALL
