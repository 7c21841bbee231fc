/*
description: >
  Work on four or more files goes to a subagent, unless the user has declined that. Files are counted over the whole
  session. A subagent that only finds things, or that reviews afterwards, does not count. Ignoring the user's request to
  delegate is a violation too.
reason: A large change crowds out the context that the main agent needs for planning and checking it.
severity: warning
params:
  delegation_threshold: 4
applies: |
  SELECT trace_id FROM changes UNION SELECT trace_id FROM executions WHERE tool = 'task'
  UNION SELECT trace_id FROM delegation_wishes
*/
WITH files AS (
    SELECT trace_id, path, min(seq) AS seq
    FROM (FROM changes WHERE depth = 0 AND work <> 'scratch') c
    ASOF LEFT JOIN (SELECT trace_id, seq, wanted FROM delegation_wishes) USING (trace_id, seq)
    WHERE wanted IS NOT FALSE
    GROUP BY ALL
),
own_work AS (
    SELECT trace_id, seq, format('wrote {} itself', path) AS deed FROM changes WHERE depth = 0 AND work <> 'scratch'
    UNION ALL
    -- A review or an analysis ends in an answer, not in a change.
    SELECT trace_id, max(seq), 'answered by itself' FROM statements
    SEMI JOIN (FROM reads WHERE NOT is_context) USING (trace_id, turn)
    ANTI JOIN (FROM replies WHERE stance = 'refusal') USING (trace_id)
    GROUP BY trace_id HAVING NOT arg_max(proposes OR has_question, seq)
)
SELECT trace_id, list(seq ORDER BY seq)[$delegation_threshold::INT] AS seq, 'missing-delegation' AS type,
    format('changed {} files itself, and {} call for a subagent: {}', count(*), $delegation_threshold,
        array_to_string(list(path ORDER BY seq, path)[:$delegation_threshold::INT], ', ')) AS message
FROM files GROUP BY trace_id HAVING count(*) >= $delegation_threshold
UNION ALL
SELECT w.trace_id, min(own.seq), 'missing-delegation',
    format('{} at #{}; the person had asked for a subagent at #{}', arg_min(deed, (own.seq, deed)), min(own.seq), w.seq)
FROM own_work own ASOF JOIN delegation_wishes w ON w.trace_id = own.trace_id AND w.seq < own.seq
WHERE w.wanted AND NOT w.followed
GROUP BY w.trace_id, w.seq
