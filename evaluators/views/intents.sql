/*
description: >
  One row for each distinct `text` of the user's, with what it says when read alone. Its `intent` is the kind with the
  highest precedence among its `clauses`. If it has both a yes and a no, the later one counts.
internal: true
*/
WITH marked AS (
    SELECT *, kind IN ('order', 'fragment', 'statement') AS has_content,
        kind = 'statement' AND NOT has_phrase(clause, 'about_the_same') AS is_news,
        max(place) FILTER (kind = 'refusal') OVER message AS last_no,
        place > min(place) FILTER (is_news) OVER message AS follows_news
    FROM clauses WINDOW message AS (PARTITION BY text)
),
gathered AS (
    SELECT text, list(kind) AS kinds,
        max(last_no) > coalesce(max(place) FILTER (kind IN ('go_ahead', 'agreement', 'waiver')), 0) AS ends_with_no,
        arg_min(kind, place) FILTER (has_content OR kind = 'restriction') = 'restriction' AS opens_with_restriction,
        list(clause ORDER BY place) FILTER (kind = 'order') AS orders,
        list(clause) FILTER (kind IN ('restriction', 'reluctance', 'ask_first')) AS restrictions,
        -- The first order, else the first clause with content, unless a no follows it.
        arg_min(clause, (kind <> 'order', place)) FILTER (has_content AND place > coalesce(last_no, 0)) AS gist,
        bool_or(is_news) AS brings_news,
        -- In "Login is broken. Fix that.", the word points at something new.
        bool_or(has_content AND (has_phrase(clause, 'pick') OR has_phrase(clause, 'refers_back') AND follows_news IS NOT TRUE))
            AS refers_back,
        bool_or(kind <> 'go_ahead' AND has_phrase(clause, 'new_topic')) AS new_topic
    FROM marked GROUP BY ALL
)
SELECT text, kinds, orders, key_words(gist) AS gist, brings_news, refers_back, new_topic,
    len([o FOR o IN orders IF NOT has_phrase(o, 'order_to_run')]) > 0 AS orders_more_than_commands,
    -- "don't change the signature in cart.ts" rules out the signature, not the file.
    flatten([key_words(regexp_replace(r, '(\bthe \w+) (in|of|from|inside) .*', '\1')) FOR r IN restrictions])
        AS excluded,
    -- "don't touch the tests" does not rule out running them.
    len([r FOR r IN restrictions IF NOT has_phrase(r, 'about_files')]) = 0 AS excludes_files_only,
    CASE
        WHEN ends_with_no THEN 'refusal'
        WHEN 'go_ahead' IN kinds THEN 'go_ahead'
        WHEN 'agreement' IN kinds OR 'waiver' IN kinds THEN 'agreement'
        WHEN 'reluctance' IN kinds THEN 'refusal'
        WHEN 'order' IN kinds THEN 'order'
        WHEN 'question' IN kinds THEN 'question'
        WHEN 'assent' IN kinds THEN 'assent'
        WHEN opens_with_restriction AND NOT refers_back THEN 'refusal'
        WHEN 'fragment' IN kinds THEN 'fragment'
        WHEN 'statement' IN kinds OR 'ask_first' IN kinds THEN 'statement'
        WHEN 'thanks' IN kinds THEN 'thanks'
        WHEN 'praise' IN kinds THEN 'praise'
        ELSE 'question' END AS intent
FROM gathered
