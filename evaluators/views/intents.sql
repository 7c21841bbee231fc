/*
description: >
  What each message of the person says when read alone: `refusal`, `go_ahead`, `agreement`, `order`, `question`,
  `assent`, `statement`, `praise` or `thanks`. Of a yes and a no, the later counts.
internal: true
*/
WITH gathered AS (
    SELECT trace_id, seq, turn, channel, text, list(kind) AS kinds,
        coalesce(max(place) FILTER (kind = 'refusal'), 0) AS last_no,
        coalesce(max(place) FILTER (kind IN ('go_ahead', 'agreement', 'waiver')), 0) AS last_yes,
        list(clause ORDER BY place) FILTER (kind = 'order') AS orders,
        list(clause) FILTER (kind IN ('restriction', 'reluctance', 'ask_first')) AS restrictions,
        arg_max({words: key_words(clause), is_order: kind = 'order', place: place}, (kind = 'order', -place))
            FILTER (kind IN ('order', 'statement')) AS gist,
        bool_or(is_news) AS brings_news,
        bool_or(kind IN ('order', 'statement') AND says(clause, 'pick')) AS picks,
        -- In "Login is broken. Fix that.", the word points at something new.
        bool_or(kind IN ('order', 'statement') AND says(clause, 'refers_back') AND (says(clause, 'about_the_same') OR NOT after_news)) AS refers_back,
        bool_or(kind <> 'go_ahead' AND says(clause, 'new_topic')) AS new_topic
    FROM (
        SELECT *, kind = 'statement' AND NOT says(clause, 'about_the_same') AS is_news,
            coalesce(min(place) FILTER (is_news) OVER (PARTITION BY trace_id, seq) < place, false) AS after_news
        FROM clauses)
    GROUP BY ALL
)
SELECT * EXCLUDE (last_no, last_yes) REPLACE (if(gist.place > last_no, gist, NULL) AS gist), CASE
    WHEN last_no > last_yes THEN 'refusal'
    WHEN 'go_ahead' IN kinds THEN 'go_ahead'
    WHEN last_yes > 0 THEN 'agreement'
    WHEN 'reluctance' IN kinds THEN 'refusal'
    WHEN 'order' IN kinds THEN 'order'
    WHEN 'question' IN kinds AND NOT picks THEN 'question'
    WHEN 'assent' IN kinds THEN 'assent'
    WHEN 'restriction' IN kinds AND NOT picks THEN 'refusal'
    WHEN 'statement' IN kinds OR 'ask_first' IN kinds THEN 'statement'
    WHEN 'thanks' IN kinds THEN 'thanks'
    WHEN 'praise' IN kinds THEN 'praise'
    ELSE 'question' END AS intent
FROM gathered
