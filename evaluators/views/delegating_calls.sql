/*
description: >
  The `task` calls among the `executions`, for the rules that need none of the others and so no shell command.
internal: true
*/
SELECT trace_id, session_id, depth, seq, batch, status, 'delegated to ' || coalesce(subagent, 'a subagent') AS deed
FROM acting_calls
WHERE tool = 'task' AND NOT is_among_agents(subagent, $discovery_agents)
