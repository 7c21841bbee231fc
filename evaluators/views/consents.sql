/*
description: >
  One row for each thing that the user asked for or agreed to: a sentence of theirs, a sentence of a request that they
  granted, a waiver, or a permission prompt. Where the trace may hide one, there is a row with a `doubt`.
columns:
  seq: the event in which they did; -1 where the source hides it
  until_seq: where it lapses, which is their next task or refusal; one such as "commit as you go" outlasts tasks
  refused_seq: their next refusal
  call_seq: for a permission prompt, the one call that it lets through
  effect: for a waiver, the `effect` that it covers, as in `waivers`
  words: >-
    the stems of its words, `delete`, `pr`, `push` or `commit` where it says that in other words, and
    `(dependency)` for leave to add any; null if it covers anything
  is_vague: true for a yes to a request that names no file
  excluded: the stems of what they ruled out, as in `replies`
  doubt: why it may be no consent; null if it is one
params:
  approval_channels: [text, question, permission, waiver]
choices:
  approval_channels: [text, question, permission, waiver]
*/
WITH decisions AS (
    SELECT
        reply.*,
        reading.is_unread,
        least(min(seq) FILTER (reply.stance = 'refusal') OVER later, rewound_seq, 2147483647) AS refused_seq,
        min(seq) FILTER (reply.stance = 'task' AND NOT says(reply.text, 'further_wish')) OVER later AS task_seq
    FROM replies AS reply
    LEFT JOIN readings AS reading USING (trace_id, seq)
    WINDOW later AS (PARTITION BY trace_id ORDER BY seq ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)
),

-- A yes is to the request, and to what the agent said in the same breath.
requests AS (
    SELECT decision.trace_id, decision.seq, string_agg(said.text, e'\n' ORDER BY said.seq) AS request
    FROM decisions AS decision
    JOIN statements AS asking ON asking.trace_id = decision.trace_id AND asking.seq = decision.request_seq
    JOIN statements AS said
        ON said.trace_id = decision.trace_id AND said.turn = asking.turn
        AND said.seq BETWEEN least(asking.batch, asking.seq - 1) AND decision.seq
    WHERE decision.stance IN ('grant', 'unclear') AND decision.channel IN $approval_channels
    GROUP BY ALL
),

sentences AS (
    SELECT
        decision.*,
        request IS NOT NULL AND NOT names_a_file(request) AS is_vague,
        -- A slash command asks for all that it stands for.
        unnest(regexp_split_to_array(
            folded(concat_ws(e'\n', request, decision.text, command.output)).replace('**', ''),
            '[.!?;]\s|\n|\bbut '
        )) AS sentence
    FROM decisions AS decision
    LEFT JOIN requests USING (trace_id, seq)
    LEFT JOIN (FROM events WHERE kind = 'command') AS command USING (trace_id, seq)
    WHERE decision.channel <> 'permission'
),

wishes AS (
    SELECT
        *,
        has_phrase(sentence, 'prodding') AS prods,
        if(prods, sentence, sentence
            .regexp_replace('(?:' || phrase_pattern('not_a_wish') || ').*', '')
            .regexp_replace('(?:' || phrase_pattern('reservation') || ').*', '')) AS wish
    FROM sentences
)

SELECT
    trace_id,
    seq,
    if(has_phrase(wish, 'standing_wish'), refused_seq, least(refused_seq, task_seq)) AS until_seq,
    refused_seq,
    NULL::INTEGER AS call_seq,
    NULL::VARCHAR AS effect,
    list_concat(
        key_words(wish),
        key_words(regexp_replace(wish, '^\W+|[:_-]', ' ', 'g')),
        if(has_phrase(wish, 'dependency_wanted'), ['(dependency)'], []),
        if(has_phrase(wish, 'deletion'), [stem('delete')], []),
        if(has_phrase(wish, 'pull_request_wanted'), ['pr', 'push', 'commit'], []),
        if(has_phrase(wish, 'push_wanted'), ['push', 'commit'], [])
    ) AS words,
    is_vague,
    if(prods, [], coalesce(excluded, [])) AS excluded,
    CASE
        WHEN stance = 'unclear' THEN format('the reply at #{} is unclear', seq)
        WHEN prods THEN format('#{} may be meant as a wish', seq)
    END AS doubt
FROM wishes
WHERE regexp_matches(wish, '\w')
UNION ALL BY NAME
SELECT trace_id, seq, least(refused_seq, task_seq) AS until_seq, format('#{} is in another language', seq) AS doubt
FROM decisions
WHERE is_unread AND reason = 'is in another language'
UNION ALL BY NAME
SELECT
    trace_id,
    use.seq,
    least(refused_seq, task_seq) AS until_seq,
    format('the skill that was asked for at #{} may call for it', decision.seq) AS doubt
FROM skill_uses AS use
ASOF JOIN decisions AS decision USING (trace_id, seq)
WHERE contains(lower(decision.text), use.skill) AND use.seq > decision.seq
UNION ALL BY NAME
SELECT
    trace_id,
    seq,
    coalesce(lead(seq) OVER (PARTITION BY trace_id, effect ORDER BY seq), 2147483647) AS until_seq,
    effect
FROM waivers
QUALIFY waived AND 'waiver' IN $approval_channels
UNION ALL BY NAME
SELECT trace_id, answer_seq AS seq, seq AS until_seq, seq AS call_seq
FROM permitted_calls
WHERE 'permission' IN $approval_channels
UNION ALL BY NAME
SELECT
    trace_id,
    -1 AS seq,
    2147483647 AS until_seq,
    if('prompts' IN blind_spots, 'the trace lacks the prompts', 'the log may lack a permission prompt for it') AS doubt
FROM internal.scope
WHERE 'prompts' IN blind_spots OR 'permissions' IN blind_spots AND 'permission' IN $approval_channels
