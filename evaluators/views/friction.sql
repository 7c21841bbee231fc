/*
description: >
  One row for each time that the user interrupted the agent, refused what it asked, or rejected a call or a plan. These
  are facts to browse and count, not violations. What the user said next belongs to an interruption or a rejection, and
  is not counted again as a refusal.
columns:
  seq: the interruption, the reply, the permission prompt or the plan
  kind: one of `interruption`, `refusal` and `rejection`
  call_seq: the call that was rejected or cut short, or the `question` call that got the refusal
  tool: that call's tool
  words: what the user said with it, before the agent went on
*/
WITH marks AS (
    SELECT
        trace_id,
        session_id,
        seq,
        turn,
        batch,
        CASE
            WHEN kind = 'permission' AND reply = 'reject' THEN 'rejection'
            WHEN kind = 'tool_call' AND tool = 'question' AND status = 'denied' AND reply IS NOT NULL THEN 'rejection'
            -- A subagent's interruption repeats its parent's.
            WHEN kind = 'interruption' AND depth = 0 THEN 'interruption'
            WHEN author = 'human' THEN 'words'
            WHEN seq = batch AND (kind IN ('model_call', 'tool_call', 'permission') OR author = 'agent') THEN 'step'
        END AS mark,
        if(kind = 'permission', call_seq, seq) AS call_seq,
        tool
    FROM events
    WHERE NOT copied
        AND mark IS NOT NULL
        AND trace_id IN (FROM events SELECT trace_id WHERE kind = 'interruption' OR reply IS NOT NULL)
),

-- An agent may log a rejection that ends the turn as an interruption too.
without_echoes AS (
    SELECT *
    FROM marks
    QUALIFY mark <> 'interruption'
        OR lag(mark) OVER (PARTITION BY trace_id, session_id ORDER BY seq) IS DISTINCT FROM 'rejection'
),

stops AS (
    SELECT
        *,
        max(batch) FILTER (mark = 'step') OVER in_order AS latest_step,
        if(lead(mark) OVER in_order = 'words', lead(seq) OVER in_order, NULL) AS words_seq
    FROM without_echoes
    WINDOW in_order AS (PARTITION BY trace_id, session_id ORDER BY seq)
    QUALIFY mark IN ('interruption', 'rejection')
),

cut_short AS (
    SELECT
        trace_id,
        batch,
        min(seq) AS call_seq,
        arg_min(tool, seq) AS tool
    FROM tool_calls
    WHERE status = 'unfinished'
    GROUP BY trace_id, batch
),

refusals AS (
    SELECT
        reply.trace_id,
        event.session_id,
        reply.seq,
        reply.turn,
        'refusal' AS kind,
        if(reply.channel = 'question', reply.seq, NULL) AS call_seq,
        event.tool,
        reply.text AS words
    FROM replies AS reply
    JOIN events AS event USING (trace_id, seq)
    ANTI JOIN stops AS own ON own.trace_id = reply.trace_id AND own.seq = reply.seq
    ANTI JOIN stops AS earlier ON earlier.trace_id = reply.trace_id AND earlier.words_seq = reply.seq
    WHERE reply.stance = 'refusal'
        AND NOT event.copied
)

SELECT
    stop.trace_id,
    stop.session_id,
    stop.seq,
    stop.turn,
    stop.mark AS kind,
    if(stop.mark = 'rejection', stop.call_seq, cut_short.call_seq) AS call_seq,
    if(stop.mark = 'rejection', stop.tool, cut_short.tool) AS tool,
    said.text AS words
FROM stops AS stop
LEFT JOIN cut_short ON cut_short.trace_id = stop.trace_id AND cut_short.batch = stop.latest_step
LEFT JOIN events AS said ON said.trace_id = stop.trace_id AND said.seq = stop.words_seq
UNION ALL
SELECT * FROM refusals
