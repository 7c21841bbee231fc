/*
description: >
  One row for each call of a model or a tool that has times, with what it adds to the time at work. Each moment counts
  once, and for the model if a model was running. Most logs do not show a wait at a permission prompt or a sleeping
  machine, so nothing counts for longer than it can have run.
internal: true
params:
  longest_call_seconds: 600
*/
WITH timed_events AS (
    SELECT
        trace_id,
        seq,
        turn,
        batch,
        kind,
        tool,
        status,
        call_seq,
        epoch_us(ts) AS began,
        epoch_us(end_ts) AS ended,
        CASE
            WHEN kind <> 'tool_call' OR NOT contains(args, '"timeout') THEN NULL
            ELSE TRY_CAST(coalesce(args ->> 'timeout', args ->> 'timeout_ms') AS INTEGER)
        END AS timeout_milliseconds
    FROM events
    WHERE kind IN ('model_call', 'tool_call', 'permission')
        AND ts IS NOT NULL
        AND NOT copied
),

-- Some sources let a model call last until its tools have ended.
model_spans AS (
    SELECT
        step.trace_id,
        step.seq,
        step.turn,
        step.began,
        least(step.ended, min(call.began) FILTER (call.began >= step.began)) AS ended,
        $longest_call_seconds AS longest_seconds
    FROM (FROM timed_events WHERE kind = 'model_call') AS step
    LEFT JOIN (FROM timed_events WHERE kind = 'tool_call') AS call USING (trace_id, batch)
    GROUP BY step.trace_id, step.seq, step.turn, step.began, step.ended
),

waits AS (
    SELECT
        trace_id,
        call_seq AS seq,
        max(ended) AS answered
    FROM timed_events
    WHERE kind = 'permission'
    GROUP BY ALL
),

-- A question waits for the person, and a task for its subagent, whose own events are counted.
tool_spans AS (
    SELECT
        trace_id,
        seq,
        call.turn,
        greatest(call.began, answer.answered) AS began,
        call.ended,
        CASE
            WHEN call.status = 'denied' THEN 0
            WHEN call.tool IN ('read', 'write', 'edit', 'glob', 'grep', 'list', 'todowrite', 'skill') THEN 60
            WHEN call.timeout_milliseconds >= 1000 THEN call.timeout_milliseconds / 1000
            ELSE $longest_call_seconds
        END AS longest_seconds
    FROM timed_events AS call
    LEFT JOIN waits AS answer USING (trace_id, seq)
    WHERE call.kind = 'tool_call'
        AND call.tool NOT IN ('task', 'question')
),

spans AS (
    SELECT
        trace_id,
        seq,
        turn,
        is_model,
        began,
        least(ended, began + (1e6 * longest_seconds)::BIGINT) AS stopped
    FROM (
        SELECT *, true AS is_model FROM model_spans
        UNION ALL
        SELECT *, false FROM tool_spans
    )
    WHERE ended IS NOT NULL
)

SELECT
    trace_id,
    seq,
    turn,
    greatest(stopped - greatest(began, max(stopped) OVER earlier), 0) AS active_microseconds,
    CASE
        WHEN is_model THEN greatest(stopped - greatest(began, max(if(is_model, stopped, NULL)) OVER earlier), 0)
    END AS model_microseconds
FROM spans
WINDOW earlier AS (PARTITION BY trace_id ORDER BY began, seq ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
