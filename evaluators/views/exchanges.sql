/*
description: >
  One row for each of the `utterances`, with what it answers: the agent's last words (`said_seq`), its last request or
  proposal (`request_seq`), or a permission prompt that the user has just refused (`rejection_seq`).
internal: true
*/
-- A sort carries every column along, so `replies` joins the texts afterwards.
WITH said AS (
    SELECT
        trace_id,
        seq,
        NOT asks AND has_question AS asks_for_facts,
        max(seq) FILTER (proposes) OVER so_far AS request_seq,
        arg_max(turn, seq) FILTER (proposes) OVER so_far AS request_turn
    FROM statements
    WINDOW so_far AS (PARTITION BY trace_id ORDER BY seq)
),

acts AS (
    SELECT trace_id, seq, turn, status <> 'error' AND effect <> 'look' AS worked
    FROM executions
    WHERE status <> 'denied'
),

-- Questions back and forth leave a request open.
closings AS (
    SELECT utterance.trace_id, utterance.seq
    FROM utterances AS utterance
    JOIN intents AS intent ON intent.text IS NOT DISTINCT FROM utterance.text
    WHERE intent.intent <> 'question'
),

rejections AS (
    SELECT trace_id, seq
    FROM events
    WHERE kind = 'permission' AND reply = 'reject'
),

interruptions AS (
    SELECT trace_id, seq
    FROM events
    WHERE kind = 'interruption'
),

heard AS (
    SELECT
        trace_id,
        seq,
        lag(seq, 1, -1) OVER (PARTITION BY trace_id ORDER BY seq) AS previous_seq
    FROM utterances
),

-- What the user says after a rewind follows on from where they went back to.
placed AS (
    SELECT
        heard.*,
        if(rewind.seq > heard.previous_seq, rewind.from_seq, heard.seq) AS place
    FROM heard
    ASOF LEFT JOIN rewinds AS rewind ON rewind.trace_id = heard.trace_id AND rewind.seq < heard.seq
)

SELECT
    placed.trace_id,
    placed.seq,
    said.seq AS said_seq,
    said.request_seq,
    if(rejection.seq > greatest(previous_seq, said.seq, act.seq, interruption.seq), rejection.seq, NULL)
        AS rejection_seq,
    (rejection.seq > previous_seq) IS TRUE AS follows_rejection,
    said.asks_for_facts IS TRUE AS asks_for_facts,
    (said.request_seq > coalesce(act.seq, -1)) IS TRUE AS is_undone,
    -- An answer closes a request, and so does acting without one.
    is_undone AND said.request_seq > coalesce(answer.seq, -1) AS is_open,
    -- "Done. Want tests too?" is often passed over for a new task; a plan seldom is.
    (act.turn = said.request_turn AND act.worked) IS TRUE AS is_afterthought,
    act.seq > said.seq AS acted_since
FROM placed
ASOF LEFT JOIN said ON said.trace_id = placed.trace_id AND said.seq <= placed.place
ASOF LEFT JOIN acts AS act ON act.trace_id = placed.trace_id AND act.seq < placed.place
ASOF LEFT JOIN closings AS answer ON answer.trace_id = placed.trace_id AND answer.seq < placed.place
ASOF LEFT JOIN rejections AS rejection ON rejection.trace_id = placed.trace_id AND rejection.seq < placed.place
ASOF LEFT JOIN interruptions AS interruption
    ON interruption.trace_id = placed.trace_id AND interruption.seq < placed.place
