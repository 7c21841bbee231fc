/*
description: >
  One row for each time that the user was asked for approval. A question that only asks for information is not a
  request. The answer is in `replies`, or for a permission prompt in the prompt's own event.
columns:
  seq: the event that asks
  call_seq: for a permission prompt, the call that it guards
  channel: how the user was asked, by `text`, the `question` tool or a `permission` prompt
*/
SELECT trace_id, session_id, seq, turn, NULL::INTEGER AS call_seq, channel FROM statements WHERE asks
UNION ALL
SELECT trace_id, session_id, seq, turn, call_seq, 'permission' FROM events WHERE kind = 'permission'
