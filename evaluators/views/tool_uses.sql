/*
description: One row for each name that a case can use for each tool call.
columns:
  seq: the call
  status: its status, as in `events`
  name: >-
    the neutral name, or the agent's own name in lower case; for a patch also `write` and `patch`; and for a shell line
    that only looks, the `read`, `list`, `glob` or `grep` that Codex or Claude Code lacks
*/
WITH lookups AS (
    SELECT trace_id, seq, list(tool) AS lacking FROM shell_lookups GROUP BY ALL
)

SELECT
    trace_id, session_id, depth, parent_seq, seq, status,
    unnest(list_distinct(
        list_concat([tool, lower(native_tool)], if(files[1].via = 'patch', ['write', 'patch'], []), lacking)
    )) AS name
FROM tool_calls
LEFT JOIN lookups USING (trace_id, seq)
