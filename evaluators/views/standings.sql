/*
description: >
  One row for each of the `replies` that is not an aside, with the last `decision` so far. If a remark has followed an
  approval, `plan` has the words of the plan that was approved.
internal: true
*/
WITH decided AS (
    SELECT trace_id, seq, stance, instructs, quoted(text) AS quote,
        arg_max(struct_pack(seq, stance, channel, request := request_seq, excluded, excludes_files_only), seq)
            FILTER (stance <> 'remark') OVER (PARTITION BY trace_id ORDER BY seq) AS decision
    FROM replies WHERE stance <> 'aside'
)
SELECT d.*, key_words(s.words) AS plan
FROM decided d
LEFT JOIN statements s
    ON s.trace_id = d.trace_id AND s.seq = if(d.stance = 'remark' AND decision.stance = 'grant', decision.request, NULL)
