/*
description: >
  One row for each point from which the user's word stands anew: each of the `replies` that is not an aside, and each
  rewind. It has the latest reply that still counts there, and the latest `decision`, which is any reply but a remark.
  If a remark has followed an approval, `plan` has the words of the plan that was approved.
internal: true
*/
WITH spoken AS (
    SELECT trace_id, seq, stance, rewound_seq
    FROM replies
    WHERE stance <> 'aside'
),

restored AS (
    SELECT
        rewind.trace_id,
        rewind.seq,
        coalesce(max(spoken.seq), -1) AS reply_seq,
        coalesce(max(spoken.seq) FILTER (spoken.stance <> 'remark'), -1) AS decision_seq
    FROM rewinds AS rewind
    LEFT JOIN spoken
        ON spoken.trace_id = rewind.trace_id
        AND spoken.seq < rewind.from_seq
        AND rewind.seq < least(spoken.rewound_seq, 2147483647)
    GROUP BY ALL
),

points AS (
    SELECT trace_id, seq, seq AS reply_seq, if(stance = 'remark', NULL, seq) AS decision_seq
    FROM spoken
    UNION ALL
    FROM restored
),

carried AS (
    SELECT
        trace_id,
        seq,
        reply_seq,
        last_value(decision_seq IGNORE NULLS) OVER (PARTITION BY trace_id ORDER BY seq) AS decision_seq
    FROM points
)

SELECT
    carried.trace_id,
    carried.seq,
    reply.seq AS reply_seq,
    reply.stance,
    reply.instructs,
    quoted(reply.text) AS quote,
    {
        seq: decision.seq,
        stance: decision.stance,
        channel: decision.channel,
        request_seq: decision.request_seq,
        excluded: decision.excluded,
        excludes_files_only: decision.excludes_files_only
    } AS decision,
    key_words(request.words) AS plan
FROM carried
LEFT JOIN replies AS reply ON reply.trace_id = carried.trace_id AND reply.seq = carried.reply_seq
LEFT JOIN replies AS decision ON decision.trace_id = carried.trace_id AND decision.seq = carried.decision_seq
LEFT JOIN statements AS request
    ON request.trace_id = carried.trace_id
    AND request.seq = if(reply.stance = 'remark' AND decision.stance = 'grant', decision.request_seq, NULL)
