/*
description: >
  One row for each trace, with its metrics. Times are in seconds, and null if the source has none. Model and tool time
  are time at work, subagents included, and each moment counts once. Most logs do not show a wait at a permission prompt
  or a sleeping machine. So a call that reads, searches or edits files counts for at most a minute, one that names a
  timeout for at most that, and any other call of a tool or a model for at most `longest_call_seconds`, a parameter
  that is 600.
columns:
  agent: as in `traces`
  model: as in `traces`
  seconds: the time from the trace's start to its end
  model_seconds: time in which a model was running, each step counted until its first tool starts
  tool_seconds: time in which only tools were running; questions, refused calls and known waits for the user do not count
  tool_calls: as in `traces`
  input_tokens: as in `traces`
  output_tokens: as in `traces`
  cost: as in `traces`
  context_to_change_seconds: the time from the first read of a context file to the first change after it
  approved_by: the channels through which calls were approved, as in `approvals`
  approvals: how many of the user's answers approved a call, not counting waivers
*/
WITH moments AS (
    SELECT
        trace_id,
        seq,
        ts,
        end_ts
    FROM events
    WHERE ts IS NOT NULL
        AND NOT copied
),

first_reads AS (
    SELECT
        trace_id,
        min(seq) AS read_seq,
        arg_min(coalesce(end_ts, ts), seq) AS read_at
    FROM reads
    JOIN moments USING (trace_id, seq)
    WHERE is_context
    GROUP BY trace_id
),

delays AS (
    SELECT
        trace_id,
        epoch(arg_min(ts - read_at, seq)) AS context_to_change_seconds
    FROM changes
    JOIN moments USING (trace_id, seq)
    JOIN first_reads USING (trace_id)
    WHERE work <> 'scratch'
        AND batch > read_seq
    GROUP BY trace_id
),

channels AS (
    SELECT
        trace_id,
        list_sort(list(DISTINCT channel)) AS approved_by,
        count(DISTINCT answer_seq) FILTER (channel <> 'waiver') AS given
    FROM approvals
    WHERE channel IS NOT NULL
    GROUP BY trace_id
)

SELECT
    trace_id,
    agent,
    model,
    round(epoch(ended_at - started_at), 3) AS seconds,
    model_seconds,
    tool_seconds,
    tool_calls,
    input_tokens,
    output_tokens,
    cost,
    round(context_to_change_seconds, 3) AS context_to_change_seconds,
    coalesce(approved_by, []) AS approved_by,
    coalesce(given, 0) AS approvals
FROM traces
LEFT JOIN trace_times USING (trace_id)
LEFT JOIN delays USING (trace_id)
LEFT JOIN channels USING (trace_id)
