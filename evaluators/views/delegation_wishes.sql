/*
description: >
  One row for each time that the user said whether a subagent is `wanted`, with whether a delegation `followed`.
  Refusing a request to delegate declines it, and so does approving a plan to work without a subagent.
internal: true
*/
WITH texts AS (
    SELECT text, says(text, 'delegation_declined') AS declines, says(text, 'do_it_here') AS keeps_it_here,
        has_phrase(own_words(text), 'delegation_wanted') AS wants
    FROM (SELECT DISTINCT text FROM replies)
),
wishes AS (
    SELECT r.trace_id, r.seq, r.text, CASE
        WHEN declines THEN false
        WHEN r.stance <> 'remark' AND wants THEN true
        WHEN (r.stance = 'refusal' OR keeps_it_here) AND has_phrase(s.words, 'delegating') THEN false
        WHEN r.stance = 'grant' AND has_phrase(s.words, 'doing_without') THEN false END AS wanted
    FROM replies r LEFT JOIN texts USING (text)
    LEFT JOIN statements s ON s.trace_id = r.trace_id AND s.seq = r.request_seq
),
last_calls AS (
    SELECT trace_id, t.subagent, effect, max(seq) AS seq
    FROM acting_calls t LEFT JOIN executions USING (trace_id, seq) WHERE t.tool = 'task' GROUP BY ALL
)
SELECT trace_id, seq, wanted, wanted AND EXISTS (
    FROM last_calls t WHERE t.trace_id = w.trace_id AND t.seq > w.seq
        -- Discovery or a review will do only if that is what was asked for.
        AND CASE
            WHEN contains(agent_key(replace(w.text, '/', '')), agent_key(t.subagent)) THEN true
            WHEN t.subagent ILIKE '%review%' THEN says(w.text, 'reviewing')
            ELSE t.effect = 'delegate' END) AS followed
FROM wishes w WHERE wanted IS NOT NULL
