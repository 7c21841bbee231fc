/*
description: >
  One row for each `task` call that started a subagent whose own events the trace lacks. A rule can then say `unknown`
  for only what that subagent could have changed. If the trace lacks only a part of some subagent's events, each of its
  `task` calls has a row.
columns:
  seq: the `task` call
  subagent: the agent that it asked for
  could_act: false for one of the `read_only_agents`, which change nothing and run no checks
  message: the gap in words, for a rule's `unknown` row
params:
  read_only_agents: [ContextScout, ExternalScout, Explore, Plan, explorer, claude-code-guide]
*/
WITH started AS (
    SELECT DISTINCT trace_id, parent_seq AS seq, true AS has_events
    FROM events
    WHERE depth > 0
)

SELECT
    trace_id,
    session_id,
    seq,
    turn,
    subagent,
    agent_key(coalesce(subagent, '')) NOT IN [agent_key(name) FOR name IN $read_only_agents] AS could_act,
    'the trace lacks some of its subagents' AS message
FROM tool_calls
LEFT JOIN started USING (trace_id, seq)
WHERE tool = 'task'
    AND status NOT IN ('error', 'denied')
    AND 'subagents' IN blind_spots
QUALIFY has_events IS NULL OR bool_and(has_events IS TRUE) OVER (PARTITION BY trace_id)
