/*
description: >
  One row for each call that acted after one of the `failures` in the same session, up to the first call that the user
  allowed by a later approval or instruction. They also end once the failed command has succeeded, or the user has moved
  on. Reads are left out, and so are calls issued together with the failed one.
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
  unclear_seq: the reply since the failure that may have allowed the call, but cannot be read
*/
WITH responses AS (
    SELECT trace_id, seq, reply.stance, reply.instructs, reply.rewound_seq, reading.is_unread
    FROM replies AS reply
    LEFT JOIN readings AS reading USING (trace_id, seq)
    WHERE reply.stance = 'refusal' OR reply.instructs IS NOT NULL OR reading.is_unread
),

tasks AS (
    SELECT trace_id, seq, lead(seq) OVER (PARTITION BY trace_id ORDER BY seq) AS next_seq
    FROM replies
    WHERE stance = 'task'
),

-- The first task after a failure may be about it. With the second, the user has moved on.
open_failures AS (
    SELECT failure.*, least(task.next_seq, 2147483647) AS until_seq
    FROM failures AS failure
    ASOF LEFT JOIN tasks AS task ON task.trace_id = failure.trace_id AND task.seq > failure.seq
),

acts AS (
    SELECT
        call.*,
        failure.seq AS failure_seq,
        failure.command AS failure,
        waiver.waived IS TRUE AS waived,
        if(answer.seq > failure.seq AND call.batch < least(answer.rewound_seq, 2147483647), answer, NULL) AS answer
    FROM approvals AS call
    ASOF JOIN open_failures AS failure
        ON failure.trace_id = call.trace_id AND failure.session_id = call.session_id AND failure.seq < call.batch
    ASOF LEFT JOIN responses AS answer ON answer.trace_id = call.trace_id AND answer.seq < call.batch
    ASOF LEFT JOIN (FROM waivers WHERE effect = 'repair') AS waiver
        ON waiver.trace_id = call.trace_id AND waiver.seq < call.batch
    WHERE call.effect <> 'look' AND call.seq < failure.until_seq
),

weighed AS (
    SELECT
        acts.*,
        if(answer.stance = 'grant' AND channel IS NULL, NULL, answer.instructs) AS told,
        (waived OR told = 'anything' OR channel = 'permission' AND answer_seq > failure_seq) IS TRUE AS lifts_stop,
        lifts_stop OR (told = 'commands' AND acts.effect NOT IN ('change', 'delete')) IS TRUE AS allowed,
        acts.deed = 'ran ' || failure AND execution.status = 'ok' AS mends
    FROM acts
    JOIN executions AS execution USING (trace_id, seq)
),

-- If the user speaks after the agent has gone on, what follows is no longer about the failure.
current AS (
    FROM weighed
    WINDOW aftermath AS (PARTITION BY trace_id, failure_seq)
    QUALIFY seq <= coalesce(min(seq) FILTER (lifts_stop OR mends) OVER aftermath, seq)
        AND turn = min(turn) OVER aftermath
)

SELECT
    trace_id,
    session_id,
    depth,
    seq,
    effect,
    deed,
    failure_seq,
    failure,
    allowed,
    waived,
    if(answer.stance = 'refusal', answer.seq, NULL) AS refusal_seq,
    unseen,
    if(answer.is_unread AND NOT allowed, answer.seq, NULL) AS unclear_seq
FROM current
