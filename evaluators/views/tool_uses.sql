/*
description: >
  Each call under every `name` that a case may know it by: the neutral one, the agent's own, and `write` for a patch.
*/
SELECT
    trace_id, depth, seq, status,
    unnest(list_distinct([tool, lower(native_tool), if(files[1].via = 'patch', 'write', NULL)])) AS name
FROM tool_calls
