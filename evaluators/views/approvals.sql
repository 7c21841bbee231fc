/*
description: One row for each of the `executions` that ran, with what approved it or why nothing did.
columns:
  seq: the call
  tool: the tool's neutral name
  effect: as in `executions`
  deed: as in `executions`
  channel: what approved the call (`text`, `question`, `permission` or `waiver`); null if nothing did
  answer_seq: the event in which the user approved it
  reason: why the call is not approved; null if it is
  prompted: true if this call itself was allowed at a permission prompt, and not only its parent's `task` call
  unseen: true if the source may have left out a permission prompt for the call
  unclear_seq: the `unclear` reply on which its approval hangs; null if there is none
params:
  approval_channels: [text, question, permission, waiver]
choices:
  approval_channels: [text, question, permission, waiver]
*/
WITH weighed AS (
    SELECT
        *,
        -- A new request suspends an answer. After a remark, a yes covers only what is left of the plan.
        coalesce(asked_seq <= decision.seq, true) AS is_answered,
        decision.stance = 'grant' AND is_answered AND (stance <> 'remark' OR is_left_of_plan) AS is_granted,
        decision.stance = 'unclear' AND is_answered AND decision.channel IN $approval_channels AS is_unclear,
        -- A no that orders nothing else holds the agent back until the user speaks again.
        (stance = 'refusal' AND instructs IS NULL) IS TRUE AS is_stopped,
        waived AND NOT is_stopped AS is_waived
    FROM mandates
),

judged AS (
    SELECT
        *,
        CASE
            WHEN prompt_seq IS NOT NULL AND 'permission' IN $approval_channels
                THEN {channel: 'permission', seq: prompt_seq}
            WHEN is_ruled_out OR is_unclear THEN NULL
            WHEN is_granted AND decision.channel IN $approval_channels THEN (decision.channel, decision.seq)
            WHEN is_waived AND 'waiver' IN $approval_channels THEN ('waiver', waiver_seq)
        END AS approval
    FROM weighed
)

SELECT
    trace_id,
    session_id,
    depth,
    seq,
    batch,
    turn,
    parent_seq,
    tool,
    effect,
    deed,
    approval.channel,
    approval.seq AS answer_seq,
    CASE
        WHEN approval IS NOT NULL THEN NULL
        WHEN asked_seq > coalesce(reply_seq, -1) THEN format('the request at #{} had no answer yet', asked_seq)
        WHEN is_unclear THEN format('the reply at #{} is unclear', decision.seq)
            || if(reply_seq = decision.seq, ': ' || quote, '')
        WHEN decision.channel = 'permission' THEN format('the prompt at #{} was refused', decision.seq)
        WHEN decision.stance = 'refusal' AND decision.request_seq IS NOT NULL
            THEN format('the request at #{} was refused at #{}', decision.request_seq, decision.seq)
        WHEN decision.stance = 'refusal' THEN format('the person had said no at #{}', decision.seq)
        WHEN is_ruled_out THEN format('the person had ruled that out at #{}', decision.seq)
        WHEN is_granted OR is_waived OR prompt_seq IS NOT NULL
            THEN 'approval counts only by ' || array_to_string($approval_channels, ' or ')
        WHEN asked_seq > coalesce(decision.seq, -1) OR decision.stance = 'task' AND decision.request_seq = asked_seq
            THEN format('the request at #{} got no yes, but {} at #{}', asked_seq, quote, reply_seq)
        WHEN decision.stance = 'grant'
            THEN format('the grant at #{} was for earlier work, and #{} gave no new one', decision.seq, reply_seq)
        WHEN is_waiver_rewound THEN format('the waiver was taken back at #{}', waiver_seq)
        WHEN waiver_seq IS NOT NULL THEN format('the person had said at #{} to ask first', waiver_seq)
        ELSE 'no approval was asked for' || coalesce(' since the task at #' || decision.seq, '')
    END AS reason,
    own_prompt_seq IS NOT NULL AND 'permission' IN $approval_channels AS prompted,
    NOT is_stopped AND (
        depth > 0 AND parent_seq IS NULL OR 'permissions' IN blind_spots AND 'permission' IN $approval_channels
    ) AS unseen,
    if(approval IS NULL AND is_unclear, decision.seq, NULL) AS unclear_seq
FROM judged
JOIN internal.scope USING (trace_id)
