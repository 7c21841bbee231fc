/*
description: >
  Each call under every `name` that a case may know it by: the neutral one, the agent's own, and for a patch `write`
  and `patch`.
*/
SELECT
    trace_id, session_id, depth, parent_seq, seq, status,
    unnest(list_distinct([tool, lower(native_tool)] || if(files[1].via = 'patch', ['write', 'patch'], []))) AS name
FROM tool_calls
