/*
description: >
  One row for each `task` call that started a subagent whose own events the trace lacks. A rule can then say `unknown`
  for only what that subagent could have changed.
columns:
  seq: the `task` call
  subagent: the agent that it asked for
  could_act: false for one of the `read_only_agents`, which change nothing and run no checks
  message: the gap in words, for a rule's `unknown` row
params:
  read_only_agents: [ContextScout, ExternalScout, Explore, Plan, explorer, claude-code-guide]
*/
SELECT
    call.trace_id,
    call.session_id,
    call.seq,
    call.turn,
    call.subagent,
    agent_key(coalesce(call.subagent, '')) NOT IN [agent_key(name) FOR name IN $read_only_agents] AS could_act,
    format('the trace lacks the subagent that was started at #{}', call.seq) AS message
FROM tool_calls AS call
ANTI JOIN events AS child ON child.trace_id = call.trace_id AND child.parent_seq = call.seq
WHERE call.tool = 'task'
    AND call.status NOT IN ('error', 'denied')
    AND 'subagents' IN call.blind_spots
