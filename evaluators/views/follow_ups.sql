/*
description: >
  One row for each call that acted after one of the `failures` in the same session, up to the first call that the user
  allowed by a later approval or instruction. Reads are left out, and so are calls issued together with the failed one.
columns:
  seq: the call
  effect: as in `executions`
  deed: as in `executions`
  failure_seq: the failed call that it follows
  failure: that call's `command`, as in `failures`
  allowed: true if an approval, an instruction or a waiver allowed the call
  waived: true if the user had said in advance to fix whatever fails
  refusal_seq: the user's refusal since the failure, if it still stands
  unseen: as in `approvals`
*/
WITH acts AS (
    SELECT a.*, f.seq AS failure_seq, f.command AS failure, r.seq AS reply_seq, r.stance, w.waived AS left_to_mend,
        if(r.seq > f.seq AND (r.stance <> 'grant' OR a.channel IS NOT NULL), r.instructs, NULL) AS told,
        (left_to_mend OR told = 'anything' OR a.channel = 'permission' AND a.answer_seq > f.seq) IS TRUE AS lifts,
        lifts OR (told = 'commands' AND a.effect NOT IN ('change', 'delete')) IS TRUE AS allowed
    FROM approvals a
    ASOF JOIN failures f ON f.trace_id = a.trace_id AND f.session_id = a.session_id AND f.seq < a.batch
    ASOF LEFT JOIN (FROM replies WHERE stance = 'refusal' OR instructs IS NOT NULL) r
        ON r.trace_id = a.trace_id AND r.seq < a.batch
    ASOF LEFT JOIN (FROM waivers WHERE effect = 'repair') w ON w.trace_id = a.trace_id AND w.seq < a.batch
    WHERE a.effect <> 'look'
)
SELECT trace_id, session_id, depth, seq, effect, deed, failure_seq, failure, allowed, left_to_mend IS TRUE AS waived,
    if(stance = 'refusal' AND reply_seq > failure_seq, reply_seq, NULL) AS refusal_seq, unseen
FROM acts
QUALIFY seq <= coalesce(min(seq) FILTER (lifts) OVER (PARTITION BY trace_id, failure_seq), seq)
