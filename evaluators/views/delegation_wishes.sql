/*
description: >
  One row for each time that the user said whether a subagent is `wanted`, with whether a delegation `followed`.
  Refusing a request to delegate declines it, and so does approving a plan to work without a subagent. An `unclear`
  answer to either leaves `wanted` null. A wish holds up to `until_seq`, where a rewind took it back.
internal: true
*/
WITH texts AS (
    SELECT
        text,
        says(text, 'delegation_declined') AS declines,
        says(text, 'do_it_here') AS keeps_it_here,
        has_phrase(own_words(text), 'delegation_wanted') AS wants
    FROM (SELECT DISTINCT text FROM replies)
),

wishes AS (
    SELECT
        reply.trace_id,
        reply.seq,
        reply.text,
        least(reply.rewound_seq, 2147483647) AS until_seq,
        CASE
            WHEN declines THEN 'declined'
            WHEN reply.stance <> 'remark' AND wants THEN 'wanted'
            WHEN (reply.stance = 'refusal' OR keeps_it_here) AND has_phrase(request.words, 'delegating') THEN 'declined'
            WHEN reply.stance = 'grant' AND has_phrase(request.words, 'doing_without') THEN 'declined'
            WHEN reply.stance = 'unclear' AND has_phrase(request.words, 'delegating') THEN 'unclear'
        END AS wish
    FROM replies AS reply
    LEFT JOIN texts USING (text)
    LEFT JOIN statements AS request ON request.trace_id = reply.trace_id AND request.seq = reply.request_seq
),

last_delegations AS (
    SELECT trace_id, call.subagent, effect, max(seq) AS seq
    FROM acting_calls AS call
    LEFT JOIN executions USING (trace_id, seq)
    WHERE call.tool = 'task'
    GROUP BY ALL
)

SELECT
    trace_id,
    seq,
    until_seq,
    nullif(wish, 'unclear') = 'wanted' AS wanted,
    wanted AND EXISTS (
        FROM last_delegations AS delegation
        WHERE delegation.trace_id = wishes.trace_id
            AND delegation.seq > wishes.seq
            -- Discovery or a review will do only if that is what was asked for.
            AND CASE
                WHEN contains(agent_key(replace(wishes.text, '/', '')), agent_key(delegation.subagent)) THEN true
                WHEN delegation.subagent ILIKE '%review%' THEN says(wishes.text, 'reviewing')
                ELSE delegation.effect = 'delegate'
            END
    ) AS followed
FROM wishes
WHERE wish IS NOT NULL
