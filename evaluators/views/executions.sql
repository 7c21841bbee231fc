/*
description: >
  Each call that acts rather than looks, whether or not it succeeded: shell commands, changes to files, and
  delegations other than to a subagent that only finds things.
params:
  discovery_agents: [ContextScout, ExternalScout, explore]
*/
SELECT trace_id, session_id, depth, seq, batch, turn, tool, subagent, status
FROM tool_calls
WHERE tool IN ('bash', 'write', 'edit')
    OR tool = 'task' AND NOT list_contains([agent_key(a) FOR a IN $discovery_agents], agent_key(coalesce(subagent, '')))
