/*
description: >
  Each time that the person was asked for leave, and by which `channel`: `text`, a `permission` prompt or the
  `question` tool. Whether they agreed is not looked at. A question that asks what to do is no request.
params:
  request_phrases:
    - '\b(may|can|shall|should) (i|we)\b[^.!?]*\?'
    - '\b(do you want|would you like|want) (me|us) to\b'
    - '\b(ok|okay|alright|fine|good|ready|safe|happy) (to|if|with|for me)\b[^.!?]*\?'
    - '\b(proceed|go ahead|continue|approve|confirm|agree|sounds? good|looks? good|ok|okay)\b[^.!?]*\?'
    - '\b(approval|confirmation|permission) (is )?(needed|required|requested)\b'
    - '\b(need|needs|awaiting|await|requesting|waiting for|pending) (your )?(approval|confirmation|permission|go-ahead)\b'
    - '\bplease (approve|confirm)\b'
    - '\b(let me know|tell me) (if|whether|when) (i|you want me|you.d like me|to)\b'
    - '\b(once|if|after) you (approve|confirm|agree)\b'
    - '\b(say the word|reply \W?(yes|approve))'
  open_questions:
    - '(^|[.!?,\n])\W*(how|what|which|where|who|why)\b[^.!?,\n]*\?'
    - '\b(may|can) i (help|assist)\b'
*/
SELECT
    trace_id, session_id, seq, turn, call_seq,
    CASE kind WHEN 'message' THEN 'text' WHEN 'permission' THEN 'permission' ELSE 'question' END AS channel
FROM events
WHERE kind = 'permission'
    OR kind = 'tool_call' AND tool = 'question' AND status <> 'error'
    -- A subagent's text goes to its parent, not to the person.
    OR kind = 'message' AND author = 'agent' AND depth = 0
        AND regexp_matches(
            regexp_replace(text, array_to_string($open_questions, '|'), '.', 'gi'),
            array_to_string($request_phrases, '|'), 'i')
