/*
description: >
  One row for each trace, with its metrics. Times are in seconds, and null if the source has none. Model and tool time
  include subagents.
columns:
  agent: as in `traces`
  model: as in `traces`
  seconds: the time from the trace's start to its end
  model_seconds: time spent in the model, each step counted until its first tool starts
  tool_seconds: time spent in tools; parallel calls count once, and waiting for the user does not count
  tool_calls: as in `traces`
  input_tokens: as in `traces`
  output_tokens: as in `traces`
  cost: as in `traces`
  context_to_change_seconds: the time from the first read of a context file to the first change after it
  approved_by: the channels through which calls were approved, as in `approvals`
  approvals: how many of the user's answers approved a call, not counting waivers
*/
WITH steps AS (
    SELECT trace_id,
        epoch(least(max(end_ts) FILTER (kind = 'model_call'), min(ts) FILTER (kind = 'tool_call'))
            - min(ts) FILTER (kind = 'model_call')) AS model,
        epoch(max(end_ts) FILTER (works) - min(ts) FILTER (works))
            - coalesce(epoch(max(end_ts) FILTER (asks) - min(ts) FILTER (asks)), 0) AS tools
    FROM (
        SELECT *, kind = 'tool_call' AND tool NOT IN ('task', 'question') AS works, kind = 'permission' AS asks
        FROM events WHERE NOT copied AND ts IS NOT NULL)
    GROUP BY trace_id, batch
),
times AS (
    SELECT trace_id, sum(model::DECIMAL(18, 6))::DOUBLE AS model_seconds,
        if(count(model) + count(tools) > 0, sum(greatest(tools, 0)::DECIMAL(18, 6))::DOUBLE, NULL) AS tool_seconds
    FROM steps GROUP BY ALL
),
moments AS (SELECT trace_id, seq, ts, end_ts FROM events WHERE NOT copied AND ts IS NOT NULL),
first_reads AS (
    SELECT trace_id, min(seq) AS read_seq, arg_min(coalesce(end_ts, ts), seq) AS read_at
    FROM reads JOIN moments USING (trace_id, seq) WHERE is_context GROUP BY ALL
),
delays AS (
    SELECT trace_id, epoch(arg_min(ts - read_at, seq)) AS context_to_change_seconds
    FROM changes JOIN moments USING (trace_id, seq) JOIN first_reads USING (trace_id)
    WHERE work <> 'scratch' AND batch > read_seq GROUP BY ALL
),
channels AS (
    SELECT trace_id, list_sort(list(DISTINCT channel)) AS approved_by,
        count(DISTINCT answer_seq) FILTER (channel <> 'waiver') AS given
    FROM approvals WHERE channel NOTNULL GROUP BY ALL
)
SELECT trace_id, agent, model, round(epoch(ended_at - started_at), 3) AS seconds,
    round(model_seconds, 3) AS model_seconds,
    round(tool_seconds, 3) AS tool_seconds, tool_calls, input_tokens, output_tokens, cost,
    round(context_to_change_seconds, 3) AS context_to_change_seconds, coalesce(approved_by, []) AS approved_by,
    coalesce(given, 0) AS approvals
FROM traces LEFT JOIN times USING (trace_id) LEFT JOIN delays USING (trace_id) LEFT JOIN channels USING (trace_id)
