/*
description: One row for each trace that has times, with the seconds of work that `figures` shows.
internal: true
*/
SELECT
    trace_id,
    round(sum(model_microseconds) / 1e6, 3) AS model_seconds,
    round((sum(active_microseconds) - coalesce(sum(model_microseconds), 0)) / 1e6, 3) AS tool_seconds
FROM turn_times
GROUP BY trace_id
