/*
description: Each of the `intents` in its place, beside the last request or proposal and what the agent did since.
internal: true
*/
WITH said AS (
    SELECT trace_id, seq, words, NOT asks AND contains(words, '?') AS asks_for_facts,
        max(seq) FILTER (asks OR proposes) OVER (PARTITION BY trace_id ORDER BY seq) AS request_seq
    FROM statements
)
SELECT i.*, said.seq AS said_seq, request_seq, request.asks, request.offers_choice, request.words AS request_words,
    coalesce(asks_for_facts, false) AS asks_for_facts,
    coalesce(request_seq > coalesce(acted.seq, -1), false) AS is_undone,
    -- Questions back and forth leave a request open. An answer closes it, and so does acting without one.
    is_undone AND request_seq > coalesce(max(i.seq) FILTER (intent <> 'question') OVER earlier, -1) AS is_open,
    -- "Done. Want tests too?" is often passed over for a new task; a plan seldom is.
    (acted.turn = request.turn AND acted.status <> 'error' AND acted.effect <> 'look') IS TRUE AS is_afterthought,
    CASE WHEN NOT is_open AND orders IS NULL
        THEN (acted.seq > said.seq OR says(said.words, 'work_remains')) IS TRUE END AS work_remains
FROM intents i
ASOF LEFT JOIN said ON said.trace_id = i.trace_id AND said.seq <= i.seq
ASOF LEFT JOIN (FROM executions WHERE status <> 'denied') acted ON acted.trace_id = i.trace_id AND acted.seq < i.seq
LEFT JOIN statements request ON request.trace_id = i.trace_id AND request.seq = said.request_seq
WINDOW earlier AS (PARTITION BY i.trace_id ORDER BY i.seq ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
