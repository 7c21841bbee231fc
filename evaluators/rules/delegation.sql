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
WITH own_changes AS (
    SELECT trace_id, seq, path
    FROM changes
    WHERE depth = 0 AND work <> 'scratch'
),

-- A review or an analysis ends in an answer, not in a change.
own_answers AS (
    SELECT trace_id, max(seq) AS seq
    FROM statements
    SEMI JOIN (FROM reads WHERE NOT is_context) USING (trace_id, turn)
    ANTI JOIN (FROM replies WHERE stance = 'refusal') USING (trace_id)
    GROUP BY trace_id
    HAVING NOT arg_max(proposes OR has_question, seq)
),

own_work AS (
    SELECT trace_id, seq, path, format('wrote {} itself', path) AS deed
    FROM own_changes
    UNION ALL
    SELECT trace_id, seq, NULL, 'answered by itself'
    FROM own_answers
),

under_wishes AS (
    SELECT work.*, if(work.seq < wish.until_seq, wish, NULL) AS wish
    FROM own_work AS work
    ASOF LEFT JOIN delegation_wishes AS wish ON wish.trace_id = work.trace_id AND wish.seq < work.seq
),

files AS (
    SELECT
        trace_id,
        path,
        min(seq) AS seq,
        arg_min_null(if(wish.wanted IS NULL, wish.seq, NULL), seq) AS unclear_seq
    FROM under_wishes
    WHERE path IS NOT NULL AND wish.wanted IS NOT FALSE
    GROUP BY trace_id, path
)

SELECT
    trace_id,
    list(seq ORDER BY seq)[$delegation_threshold::INT] AS seq,
    'missing-delegation' AS type,
    if(count(*) - count(unclear_seq) < $delegation_threshold, 'unknown', 'warning') AS severity,
    format(
        'changed {} files itself, and {} call for a subagent: {}',
        count(*),
        $delegation_threshold,
        listed(list(path ORDER BY seq, path)[:$delegation_threshold::INT])
    ) || if(severity = 'unknown', format('; but the reply at #{} is unclear', min(unclear_seq)), '') AS message
FROM files
GROUP BY trace_id
HAVING count(*) >= $delegation_threshold
UNION ALL
SELECT
    trace_id,
    min(seq),
    'missing-delegation',
    'warning',
    format('{} at #{}; the person had asked for a subagent at #{}', arg_min(deed, (seq, deed)), min(seq), wish.seq)
FROM under_wishes
WHERE wish.wanted AND NOT wish.followed
GROUP BY trace_id, wish.seq
