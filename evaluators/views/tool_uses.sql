/*
description: One row for each name that a case can use for each tool call.
columns:
  seq: the call
  status: its status, as in `events`
  name: the neutral name, the agent's own name in lower case, or for a patch also `write` and `patch`
*/
SELECT
    trace_id, session_id, depth, parent_seq, seq, status,
    unnest(list_distinct([tool, lower(native_tool)] || if(files[1].via = 'patch', ['write', 'patch'], []))) AS name
FROM tool_calls
