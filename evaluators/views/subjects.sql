/*
description: >
  One row for each session that a case's expectations are about: the top-level one, or the subagent's where its case was
  run through its parent.
internal: true
*/
SELECT DISTINCT trace_id, session_id
FROM cases c JOIN events e USING (trace_id)
WHERE e.depth = subject_depth AND (e.depth = 0 OR agent_key(e.agent) = agent_key(c.asked_subagent))
