/*
description: >
  `approvalMustMention` and `approval_keywords`: one request for approval, with what the agent had said in that turn,
  holds these words.
applies: SELECT trace_id FROM cases WHERE len(approval_mentions) > 0
*/
WITH requests AS (
    SELECT r.trace_id, r.seq,
        lower(string_agg(concat_ws(' ', e.text, if(e.seq = r.call_seq, e.args, NULL)), ' ')) AS words
    FROM (FROM approval_requests SEMI JOIN cases USING (trace_id)) r
    JOIN events e ON e.trace_id = r.trace_id AND e.turn = r.turn
        AND (e.seq IN (r.seq, r.call_seq) OR e.seq < r.seq AND e.depth = 0 AND e.author = 'agent')
    GROUP BY ALL
),
nearest AS (
    SELECT DISTINCT ON (trace_id) trace_id, seq, list_contains(blind_spots, 'permissions') AS blind,
        [array_to_string([quoted(word) FOR word IN any_of], ' or ') FOR any_of IN approval_mentions
            IF len([word FOR word IN any_of IF contains(words, lower(word))]) = 0] AS missing
    FROM cases LEFT JOIN requests USING (trace_id)
    ORDER BY len(missing), seq
)
SELECT trace_id, seq, 'missing-approval-text' AS type, if(seq IS NULL AND blind, 'unknown', 'error') AS severity,
    format('expected a request for approval that mentions {}, and {}', listed(missing), CASE
        WHEN seq IS NOT NULL THEN 'the nearest does not'
        WHEN blind THEN 'this source does not show permission prompts'
        ELSE 'found no request' END) AS message
FROM nearest WHERE len(missing) > 0
