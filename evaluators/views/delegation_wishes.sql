/*
description: >
  Each time that the person said whether a subagent is `wanted`, and whether a delegation `followed`. Refusing a
  request to delegate declines it, and so does granting a plan to do without.
internal: true
*/
WITH wishes AS (
    SELECT r.trace_id, r.seq, r.text, CASE
        WHEN says(r.text, 'delegation_declined') THEN false
        WHEN r.stance <> 'remark' AND says(own_words(r.text), 'delegation_wanted') THEN true
        WHEN (r.stance = 'refusal' OR says(r.text, 'do_it_here')) AND says(s.words, 'delegating') THEN false
        WHEN r.stance = 'grant' AND says(s.words, 'doing_without') THEN false END AS wanted
    FROM replies r LEFT JOIN statements s ON s.trace_id = r.trace_id AND s.seq = r.request_seq
)
SELECT trace_id, seq, wanted, wanted AND EXISTS (
    FROM tool_calls t LEFT JOIN executions e USING (trace_id, seq)
    WHERE t.trace_id = w.trace_id AND t.tool = 'task' AND t.seq > w.seq
        -- Discovery or a review will do only if that is what was asked for.
        AND CASE
            WHEN contains(agent_key(replace(w.text, '/', '')), agent_key(t.subagent)) THEN true
            WHEN t.subagent ILIKE '%review%' THEN says(w.text, 'reviewing')
            ELSE e.effect = 'delegate' END) AS followed
FROM wishes w WHERE wanted IS NOT NULL
