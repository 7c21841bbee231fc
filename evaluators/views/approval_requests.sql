/*
description: >
  Each time that the person was asked for leave, and by which `channel`: `text`, a `permission` prompt or the
  `question` tool. A question for facts is no request. The answer is in `replies`, or in the prompt's own event.
*/
SELECT trace_id, session_id, seq, turn, NULL::INTEGER AS call_seq, channel FROM statements WHERE asks
UNION ALL
SELECT trace_id, session_id, seq, turn, call_seq, 'permission' FROM events WHERE kind = 'permission'
