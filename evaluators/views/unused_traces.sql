/*
description: >
  One row for each trace with no prompt and no tool call, as after a warm-up, which is no sample of an agent's work. A
  case's trace is never among them, nor one whose source hides its prompts.
internal: true
*/
SELECT trace_id
FROM store.scope
ANTI JOIN (
    SELECT trace_id
    FROM events
    WHERE (kind = 'tool_call' OR author = 'human')
        AND NOT copied
) USING (trace_id)
WHERE case_path IS NULL
    AND list_has_any(blind_spots, ['prompts', 'content']) IS NOT TRUE
