/*
description: >
  One row for each of the `utterances`, with the agent's last request or proposal and what the agent has done since.
internal: true
*/
-- A sort carries every column along, so the texts are joined afterwards.
WITH said AS (
    SELECT trace_id, seq, NOT asks AND has_question AS asks_for_facts,
        max(seq) FILTER (proposes) OVER so_far AS request_seq,
        arg_max(turn, seq) FILTER (proposes) OVER so_far AS request_turn
    FROM statements WINDOW so_far AS (PARTITION BY trace_id ORDER BY seq)
),
heard AS (
    SELECT trace_id, seq, max(seq) FILTER (intent <> 'question') OVER (
        PARTITION BY trace_id ORDER BY seq ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS last_answer
    FROM utterances u JOIN intents i ON i.text IS NOT DISTINCT FROM u.text
),
acts AS (
    SELECT trace_id, seq, turn, status <> 'error' AND effect <> 'look' AS worked FROM executions WHERE status <> 'denied'
)
SELECT h.trace_id, h.seq, said.seq AS said_seq, request_seq, coalesce(asks_for_facts, false) AS asks_for_facts,
    coalesce(request_seq > coalesce(acted.seq, -1), false) AS is_undone,
    -- Questions back and forth leave a request open. An answer closes it, and so does acting without one.
    is_undone AND request_seq > coalesce(last_answer, -1) AS is_open,
    -- "Done. Want tests too?" is often passed over for a new task; a plan seldom is.
    (acted.turn = request_turn AND worked) IS TRUE AS is_afterthought,
    acted.seq > said.seq AS acted_since
FROM heard h
ASOF LEFT JOIN said ON said.trace_id = h.trace_id AND said.seq <= h.seq
ASOF LEFT JOIN acts acted ON acted.trace_id = h.trace_id AND acted.seq < h.seq
