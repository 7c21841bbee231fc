/*
description: Bounds on the session's tool calls, on its prompts and replies, and on the length of the replies.
applies: |
  SELECT trace_id FROM cases
  WHERE coalesce(min_tool_calls, max_tool_calls, min_messages, max_messages, min_reply_length) IS NOT NULL
*/
-- Codex waits for a subagent in a call of its own, where the other agents' delegation is one call.
WITH totals AS (
    SELECT trace_id, count(*) FILTER (kind = 'tool_call' AND native_tool IS DISTINCT FROM 'wait_agent') AS calls,
        count(*) FILTER (kind IN ('message', 'command') AND author <> 'system' AND trim(text) <> '') AS said,
        sum(len(text)) FILTER (kind = 'message' AND author = 'agent') AS characters
    FROM events SEMI JOIN subjects USING (trace_id, session_id) WHERE NOT copied GROUP BY ALL
),
bounds AS (
    SELECT trace_id, unnest([
        {kind: 'tool-calls', unit: 'tool calls', low: min_tool_calls, high: max_tool_calls, found: coalesce(calls, 0)},
        ('messages', 'messages', min_messages, max_messages, coalesce(said, 0)),
        ('reply-length', 'characters of reply', min_reply_length, NULL, coalesce(characters, 0))
    ], max_depth := 2)
    FROM cases LEFT JOIN totals USING (trace_id)
)
SELECT trace_id, if(found < low, 'insufficient-', 'excessive-') || kind AS type,
    format('expected {} {}, and found {}', if(found < low, 'at least ' || low, 'at most ' || high), unit, found)
        AS message
FROM bounds WHERE found < low OR found > high
