/*
description: >
  One row for each call that runs, delegates or writes something. Their list columns are slow to decode, so they are
  read once.
internal: true
*/
SELECT
    trace_id, session_id, depth, seq, batch, turn, parent_seq, tool, subagent, status, exit_code, root,
    files, commands, invocations
FROM tool_calls WHERE tool NOT IN ('read', 'glob', 'grep', 'list')
