/*
description: >
  Work on four or more files goes to a subagent, unless the person has declined that. Files count over the whole
  session. Discovery, or a review afterwards, is no excuse. Ignoring a request to delegate violates too.
reason: A large change crowds out the context that the main agent needs for planning and checking it.
severity: warning
params:
  delegation_threshold: 4
applies: SELECT trace_id FROM changes UNION SELECT trace_id FROM executions WHERE tool = 'task'
*/
WITH files AS (
    SELECT trace_id, path, min(seq) AS seq
    FROM (FROM changes WHERE depth = 0 AND work <> 'scratch') c
    ASOF LEFT JOIN (SELECT trace_id, seq, wanted FROM delegation_wishes) USING (trace_id, seq)
    WHERE wanted IS NOT FALSE
    GROUP BY ALL
)
SELECT trace_id, list(seq ORDER BY seq)[$delegation_threshold] AS seq, 'missing-delegation' AS type,
    format('changed {} files itself, and {} call for a subagent: {}', count(*), $delegation_threshold,
        array_to_string(list(path ORDER BY seq, path)[:$delegation_threshold], ', ')) AS message
FROM files GROUP BY trace_id HAVING count(*) >= $delegation_threshold
UNION ALL
SELECT w.trace_id, min(c.seq), 'missing-delegation',
    format('wrote {} itself at #{}; the person had asked for a subagent at #{}',
        arg_min(c.path, c.seq), min(c.seq), w.seq)
FROM (FROM changes WHERE depth = 0 AND work <> 'scratch') c
ASOF JOIN delegation_wishes w ON w.trace_id = c.trace_id AND w.seq < c.seq
WHERE w.wanted AND NOT w.followed
GROUP BY w.trace_id, w.seq
