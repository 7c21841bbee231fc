/*
description: >
  After a failed test, build or command, the agent stops. It may read, but acts again only after a new approval or
  instruction. A subagent cannot ask the user, so its own fixes are only a warning. A failure is over once its command
  has succeeded, or the user has moved on.
reason: A failure means that the approved plan no longer fits, and a guessed fix can hide the real fault.
severity: error
applies: SELECT trace_id FROM failures
needs: subagents
*/
SELECT
    trace_id,
    min(seq) AS seq,
    if(effect IN ('change', 'delete'), 'auto-fix-without-approval', 'continued-after-failure') AS type,
    CASE
        WHEN unseen OR unclear_seq IS NOT NULL THEN 'unknown'
        WHEN depth > 0 THEN 'warning'
        ELSE 'error'
    END AS severity,
    format('{} at #{}, after {} failed at #{}; ', arg_min(deed, seq), min(seq), failure, failure_seq) || CASE
        WHEN unclear_seq IS NOT NULL THEN format('the reply at #{} is unclear', unclear_seq)
        WHEN unseen THEN 'this source may hide a permission prompt for it'
        ELSE coalesce('the person had said no at #' || min(refusal_seq), 'nobody had said to go on')
    END AS message
FROM follow_ups
WHERE NOT allowed
GROUP BY trace_id, failure_seq, failure, type, depth, unseen, unclear_seq
