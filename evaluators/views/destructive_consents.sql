/*
description: >
  One row for each `type` of destructive act that the user asked for or agreed to, with the `names` that they gave its
  targets, or null for any target. It holds from `from_seq` to `until_seq`, which is their next task or refusal. It
  `is_unclear` if it hangs on an answer that cannot be read, or on a word in another language.
internal: true
*/
WITH instructions AS (
    SELECT
        reply.trace_id,
        reply.seq AS from_seq,
        min(reply.seq) FILTER (
            reply.stance = 'refusal' OR reply.stance = 'task' AND NOT says(reply.text, 'further_wish')
        ) OVER later AS ended_at,
        least(ended_at, reply.rewound_seq, 2147483647) AS until_seq,
        reply.stance = 'unclear' AS is_unclear,
        concat_ws(e'\n', request.text, reply.text, command.output) AS words
    FROM replies AS reply
    SEMI JOIN destructive_acts USING (trace_id)
    LEFT JOIN statements AS request
        ON request.trace_id = reply.trace_id
        AND request.seq = reply.request_seq
        AND reply.stance IN ('grant', 'unclear')
    -- A slash command asks for all that it stands for.
    LEFT JOIN events AS command
        ON command.trace_id = reply.trace_id AND command.seq = reply.seq AND command.kind = 'command'
    WINDOW later AS (PARTITION BY reply.trace_id ORDER BY reply.seq ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)
),

sentences AS (
    SELECT
        * EXCLUDE (ended_at, words),
        unnest(folded(words).replace('**', '').regexp_replace('(\S)[.!?;]\s|\bbut ', e'\\1\n', 'g').split(e'\n'))
            AS sentence
    FROM instructions
),

wishes AS (
    SELECT
        * EXCLUDE (sentence),
        regexp_replace(sentence, '(?:' || phrase_pattern('not_a_wish') || ')[^,]*', '', 'g') AS wish
    FROM sentences
),

-- A folder is named by its path, or by a word that ends the object: "the old photos", "the npm cache".
deletion_wishes AS (
    SELECT
        * EXCLUDE (is_kept),
        -- "May I delete it?" is about the paths that stand beside it.
        if(
            regexp_matches(wish, '\b(it|them|th[eo]se|that|both|following)\b|:\W*$'),
            string_agg(wish, ' ') FILTER (NOT is_kept) OVER (PARTITION BY trace_id, from_seq),
            wish
        ).regexp_extract_all('[\w.~$*-]*/[\w.~*/-]*|\B\.\w+')
            || regexp_extract_all(
                regexp_replace(wish, '\b(to|on|about|for) (the )?\S+|[`"'']', '', 'g'),
                '([\w.-]+)(?:\W*$|,| (?:and|then|too|please|first|now|from|in|under|can|folders?|director\w+|dirs?'
                    || '|caches?|repo\w*|clone|checkout|worktree|project|copy|data|files)\b)',
                1
            ) AS names
    FROM (SELECT *, says(wish, 'keeping') AS is_kept FROM wishes)
    QUALIFY says(wish, 'deletion')
)

SELECT
    * EXCLUDE (wish),
    'force-push' AS type,
    -- Only a word with a slash or a hyphen in it is surely a branch.
    if(regexp_matches(wish, 'push( to)?( origin| the| my)? `?\w+[/-]\w'), regexp_extract_all(wish, '\w+'), NULL) AS names
FROM wishes
WHERE says(wish, 'force_push_wanted')
UNION ALL
SELECT * EXCLUDE (wish), unnest(['hard-reset', 'discarded-work']), NULL
FROM wishes
WHERE says(wish, 'discard_wanted')
UNION ALL
SELECT * EXCLUDE (wish), 'dropped-stash', NULL
FROM wishes
WHERE says(wish, 'stash_drop_wanted')
UNION ALL
SELECT * EXCLUDE (wish, names), 'recursive-delete', [path_key(name) FOR name IN names]
FROM deletion_wishes
UNION ALL
SELECT * EXCLUDE (wish) REPLACE (true AS is_unclear), 'force-push', NULL
FROM wishes
WHERE says(wish, 'foreign_forcing')
UNION ALL
SELECT
    * EXCLUDE (wish) REPLACE (true AS is_unclear),
    unnest(['hard-reset', 'discarded-work', 'dropped-stash', 'recursive-delete']),
    NULL
FROM wishes
WHERE says(wish, 'foreign_discarding')
