/*
description: >
  Each of the `executions` that ran, with the `channel` that approved it (`text`, `question`, `permission` or `waiver`)
  and the `answer_seq` at which. Without one, `reason` says why not. `prompted` means that this very call was
  allowed at a prompt, and `unseen` that the source may hide such a prompt.
  A grant lasts until a refusal, a new task or a new request; a waiver until it is withdrawn. What approves a
  delegation approves the subagent's work.
params:
  approval_channels: [text, question, permission, waiver]
*/
WITH calls AS (
    SELECT *, row_number() OVER (PARTITION BY trace_id, deed ORDER BY seq) = 1 AS is_first_of_its_kind
    FROM executions
    -- A call whose prompt is refused, or never answered, does not run.
    ANTI JOIN (SELECT trace_id, call_seq AS seq FROM events WHERE kind = 'permission' AND status = 'unfinished') USING (trace_id, seq)
    WHERE status <> 'denied'
),
standings AS (
    SELECT trace_id, seq, text, stance AS latest, instructs, excluded AS just_excluded,
        last_value(if(stance = 'remark', NULL, {seq: seq, stance: stance, channel: channel, request: request_seq, excluded: excluded}) IGNORE NULLS)
            OVER (PARTITION BY trace_id ORDER BY seq) AS decision
    FROM replies WHERE stance <> 'aside'
),
facts AS (
    SELECT c.*, s.* EXCLUDE (trace_id, seq), s.seq AS reply_seq, asked.seq AS asked_seq, w.seq AS waiver_seq, w.waived,
        top.seq AS top_seq, own.answer_seq AS own_prompt, coalesce(own.answer_seq, delegated.answer_seq) AS permission_seq,
        list_has_any(coalesce(decision.excluded, just_excluded), [stem(name) FOR name IN names]) AS is_excluded,
        -- After a remark, a grant still covers what its request named and the agent has not yet done.
        decision.stance = 'grant' AND coalesce(asked.seq <= decision.seq, true) AND (latest = 'grant'
            OR is_first_of_its_kind AND list_contains(key_words(plan.text), stem(names[-1]))) AS is_granted
    FROM calls c
    ASOF LEFT JOIN standings s ON s.trace_id = c.trace_id AND s.seq < c.batch
    ASOF LEFT JOIN (FROM statements WHERE waits) asked ON asked.trace_id = c.trace_id AND asked.seq < c.seq
    ASOF LEFT JOIN waivers w ON w.trace_id = c.trace_id AND w.effect = c.effect AND w.seq < c.batch
    ASOF LEFT JOIN (FROM tool_calls WHERE tool = 'task' AND depth = 0) top ON top.trace_id = c.trace_id AND top.seq < c.seq
    LEFT JOIN statements plan ON plan.trace_id = c.trace_id AND plan.seq = s.decision.request
    LEFT JOIN permitted_calls own ON own.trace_id = c.trace_id AND own.seq = c.seq
    LEFT JOIN permitted_calls delegated ON delegated.trace_id = c.trace_id AND delegated.seq = if(c.depth > 0, top.seq, NULL)
),
judged AS (
    SELECT *, list_filter([
        if(permission_seq IS NOT NULL, {channel: 'permission', seq: permission_seq}, NULL),
        if(is_granted AND is_excluded IS NOT TRUE, (decision.channel, decision.seq), NULL),
        if(waived AND is_excluded IS NOT TRUE AND (latest <> 'refusal' OR instructs IS NOT NULL), ('waiver', waiver_seq), NULL)
    ], lambda given: list_contains($approval_channels, given.channel))[1] AS approval
    FROM facts
)
SELECT trace_id, session_id, depth, seq, batch, turn, tool, effect, deed, if(depth > 0, top_seq, NULL) AS task_seq,
    approval.channel, approval.seq AS answer_seq,
    CASE
        WHEN approval IS NOT NULL THEN NULL
        WHEN asked_seq > coalesce(reply_seq, -1) THEN format('the request at #{} had no answer yet', asked_seq)
        WHEN is_excluded THEN format('the person had ruled that out at #{}', coalesce(decision.seq, reply_seq))
        WHEN decision.stance = 'refusal' AND decision.channel = 'permission' THEN format('the prompt at #{} was refused', decision.seq)
        WHEN decision.stance = 'refusal' AND decision.request IS NOT NULL
            THEN format('the request at #{} was refused at #{}', decision.request, decision.seq)
        WHEN decision.stance = 'refusal' THEN format('the person had said no at #{}', decision.seq)
        WHEN asked_seq > coalesce(decision.seq, -1) OR decision.stance = 'task' AND decision.request = asked_seq
            THEN format('the request at #{} got no yes, but {} at #{}', asked_seq, quoted(text), reply_seq)
        WHEN decision.stance = 'grant' AND latest = 'remark'
            THEN format('the grant at #{} was for earlier work, and #{} gave no new one', decision.seq, reply_seq)
        WHEN is_granted OR waived OR permission_seq IS NOT NULL THEN 'it was not approved through ' || array_to_string($approval_channels, ' or ')
        WHEN waiver_seq IS NOT NULL THEN format('the person had asked at #{} to be asked first', waiver_seq)
        ELSE 'no approval was asked for' || coalesce(' since the task at #' || decision.seq, '')
    END AS reason,
    own_prompt IS NOT NULL AND approval.channel = 'permission' AS prompted,
    decision.stance IS DISTINCT FROM 'refusal' AND (depth > 0 AND top_seq IS NULL
        OR list_contains(blind_spots, 'permissions') AND list_contains($approval_channels, 'permission')) AS unseen
FROM judged JOIN internal.scope USING (trace_id)
