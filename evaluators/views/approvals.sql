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
params:
  approval_channels: [text, question, permission, waiver]
choices:
  approval_channels: [text, question, permission, waiver]
*/
WITH calls AS NOT MATERIALIZED (
    FROM executions
    -- A call does not run if its prompt is refused, or never answered.
    ANTI JOIN (SELECT trace_id, call_seq AS seq FROM events WHERE kind = 'permission' AND status = 'unfinished')
        USING (trace_id, seq)
    WHERE status <> 'denied'
),
-- A sort carries every column along, so only the places are looked up in order.
places AS (
    SELECT c.trace_id, c.seq, s.seq AS reply_seq, asked.seq AS asked_seq
    FROM executions c
    ASOF LEFT JOIN standings s ON s.trace_id = c.trace_id AND s.seq < c.batch
    ASOF LEFT JOIN (FROM statements WHERE waits) asked ON asked.trace_id = c.trace_id AND asked.seq < c.seq
),
waived AS (
    SELECT c.trace_id, c.seq, w.seq AS waiver_seq, w.waived
    FROM (FROM executions SEMI JOIN waivers USING (trace_id)) c
    ASOF JOIN waivers w ON w.trace_id = c.trace_id AND w.effect = c.effect AND w.seq < c.batch
),
firsts AS (
    SELECT trace_id, min(seq) AS seq FROM calls SEMI JOIN (FROM standings WHERE plan NOTNULL) USING (trace_id)
    GROUP BY trace_id, deed
),
facts AS (
    SELECT c.*, reply_seq, s.stance, s.quote, s.decision, asked_seq, waiver_seq,
        own.answer_seq AS own_prompt, coalesce(own.answer_seq, delegated.answer_seq) AS prompt_seq,
        CASE WHEN len(decision.excluded) > 0 AND (c.effect IN ('change', 'delete') OR NOT decision.excludes_files_only)
            THEN list_has_any(decision.excluded, [stem(name) FOR name IN names]) ELSE false END AS is_excluded,
        -- A new request suspends a grant. After a remark, it covers only what the plan named and is still undone.
        decision.stance = 'grant' AND coalesce(asked_seq <= decision.seq, true) AND CASE
            WHEN s.stance = 'remark' THEN firsts.seq NOTNULL AND names_path(plan, names[1])
            ELSE true END AS is_granted,
        -- "Stop" holds the agent back until the person speaks again.
        w.waived AND (s.stance <> 'refusal' OR s.instructs IS NOT NULL) AS is_waived
    FROM calls c JOIN places USING (trace_id, seq)
    LEFT JOIN standings s ON s.trace_id = c.trace_id AND s.seq = reply_seq
    LEFT JOIN waived w ON w.trace_id = c.trace_id AND w.seq = c.seq
    LEFT JOIN firsts ON firsts.trace_id = c.trace_id AND firsts.seq = c.seq
    LEFT JOIN permitted_calls own ON own.trace_id = c.trace_id AND own.seq = c.seq
    LEFT JOIN permitted_calls delegated ON delegated.trace_id = c.trace_id AND delegated.seq = c.parent_seq
),
judged AS (
    SELECT *, CASE
        WHEN prompt_seq IS NOT NULL AND 'permission' IN $approval_channels THEN {channel: 'permission', seq: prompt_seq}
        WHEN is_excluded THEN NULL
        WHEN is_granted AND decision.channel IN $approval_channels THEN (decision.channel, decision.seq)
        WHEN is_waived AND 'waiver' IN $approval_channels THEN ('waiver', waiver_seq)
    END AS approval
    FROM facts
)
SELECT trace_id, session_id, depth, seq, batch, turn, parent_seq, tool, effect, deed,
    approval.channel, approval.seq AS answer_seq,
    CASE
        WHEN approval IS NOT NULL THEN NULL
        WHEN asked_seq > coalesce(reply_seq, -1) THEN format('the request at #{} had no answer yet', asked_seq)
        WHEN decision.channel = 'permission' THEN format('the prompt at #{} was refused', decision.seq)
        WHEN decision.stance = 'refusal' AND decision.request IS NOT NULL
            THEN format('the request at #{} was refused at #{}', decision.request, decision.seq)
        WHEN decision.stance = 'refusal' THEN format('the person had said no at #{}', decision.seq)
        WHEN is_excluded THEN format('the person had ruled that out at #{}', decision.seq)
        WHEN is_granted OR is_waived OR prompt_seq IS NOT NULL
            THEN 'approval counts only by ' || array_to_string($approval_channels, ' or ')
        WHEN asked_seq > coalesce(decision.seq, -1) OR decision.stance = 'task' AND decision.request = asked_seq
            THEN format('the request at #{} got no yes, but {} at #{}', asked_seq, quote, reply_seq)
        WHEN decision.stance = 'grant'
            THEN format('the grant at #{} was for earlier work, and #{} gave no new one', decision.seq, reply_seq)
        WHEN waiver_seq IS NOT NULL THEN format('the person had said at #{} to ask first', waiver_seq)
        ELSE 'no approval was asked for' || coalesce(' since the task at #' || decision.seq, '')
    END AS reason,
    own_prompt IS NOT NULL AND 'permission' IN $approval_channels AS prompted,
    decision.stance IS DISTINCT FROM 'refusal'
        AND (depth > 0 AND parent_seq IS NULL
            OR 'permissions' IN blind_spots AND 'permission' IN $approval_channels) AS unseen
FROM judged JOIN internal.scope USING (trace_id)
