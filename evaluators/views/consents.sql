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
  acts: >-
    the stems of what it asks to be done, such as `push`; with `(dependency)` for leave to add any, and null if it
    covers anything
  packages: the stems of what it says to add or to use
  words: the stems of all its words, but for those of a clause that only asks to look
  is_other_work: true if it only speaks of things, as "fix the push hook" does
  names_files: true if it names a file
  is_request: true if it is the agent's request, or the text of a slash command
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

-- A slash command asks for all that it stands for.
texts AS (
    SELECT
        decision.*,
        unnest([request, command.output, decision.text]) AS said,
        unnest([true, true, false]) AS is_request
    FROM decisions AS decision
    LEFT JOIN requests USING (trace_id, seq)
    LEFT JOIN (FROM events WHERE kind = 'command') AS command USING (trace_id, seq)
    WHERE decision.channel <> 'permission'
),

sentences AS (
    SELECT
        *,
        names_a_file(said) AS names_files,
        unnest(regexp_split_to_array(folded(said).replace('**', ''), '[.!?;]\s|\n|\bbut ')) AS sentence
    FROM texts
    WHERE said IS NOT NULL
),

wishes AS (
    SELECT
        *,
        has_phrase(sentence, 'prodding') AS prods,
        if(prods, sentence, sentence
            .regexp_replace('(?:' || phrase_pattern('not_a_wish') || ').*', '')
            .regexp_replace('(?:' || phrase_pattern('reservation') || ').*', '')) AS wish
    FROM sentences
),

-- An act is asked for by a clause's verb, or by the object of a verb such as "run".
parsed AS (
    SELECT
        *,
        [
            regexp_replace(trim(clause, ' `"''([/>#*-'), '^(?:' || phrase_pattern('before_a_verb') || '[ `/]*)+', '')
            FOR clause IN regexp_split_to_array(wish, '[,&+(]|: | (and|then|or) ')
        ] AS clauses,
        concat_ws(' ', [
            if(has_phrase(clause, 'light_verb'), clause, regexp_extract(clause, '^\S+')) FOR clause IN clauses
            IF NOT has_phrase(clause, 'stating')
        ]) AS doing,
        concat_ws(' ', [
            regexp_replace(found, ' (to|for|in|into|from|of|on|so|instead|rather) .*', '')
            FOR found IN regexp_split_to_array(wish, phrase_pattern('before_a_package'))[2:]
        ]) AS taking
    FROM wishes
    WHERE regexp_matches(wish, '\w')
)

SELECT
    trace_id,
    seq,
    if(has_phrase(wish, 'standing_wish'), refused_seq, least(refused_seq, task_seq)) AS until_seq,
    refused_seq,
    NULL::INTEGER AS call_seq,
    NULL::VARCHAR AS effect,
    list_concat(
        key_words(replace(doing, '/', ' ')),
        key_words(regexp_extract(doing, '^\w+-\w+').replace('-', ' ')),
        if(has_phrase(wish, 'dependency_wanted'), ['(dependency)'], []),
        if(has_phrase(wish, 'deletion'), [stem('delete')], []),
        if(has_phrase(wish, 'pull_request_wanted'), ['pr', 'push', 'commit'], []),
        if(has_phrase(wish, 'release_wanted') OR 'push' IN split(doing, ' '), ['push', 'commit'], [])
    ) AS acts,
    key_words(taking) AS packages,
    key_words(concat_ws(' ', [clause FOR clause IN clauses IF NOT has_phrase(clause, 'only_looking')])) AS words,
    has_phrase(clauses[1], 'speaking_of_things') OR has_phrase(clauses[1], 'stating') AS is_other_work,
    names_files,
    is_request,
    if(prods, [], coalesce(excluded, [])) AS excluded,
    CASE
        WHEN stance = 'unclear' THEN format('the reply at #{} is unclear', seq)
        WHEN prods THEN format('#{} may be meant as a wish', seq)
    END AS doubt
FROM parsed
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
