/*
description: >
  One row for each distinct `text` of the user's, with what it says when read alone. Its `intent` is the kind with the
  highest precedence among its `clauses`. If it has both a yes and a no, the later one counts.
internal: true
*/
WITH measured AS (
    SELECT
        *,
        sum(length) OVER message AS total_length,
        total_length > 35 AS is_long,
        place <= min(place) FILTER (kind IN ('order', 'statement', 'bug_report', 'question')) OVER message AS opens,
        sum(length) OVER (message ORDER BY place DESC) <= 6 AS closes
    FROM (SELECT *, len(regexp_extract_all(clause, '\S+')) AS length FROM clauses)
    WINDOW message AS (PARTITION BY text_key)
),

-- A long message gives its answer at the start or the end. A "no" or a "go" in between is part of the story.
weighed AS (
    SELECT
        text_key,
        clause,
        place,
        is_long,
        total_length <= 15 AS is_brief,
        CASE
            WHEN NOT is_long OR opens IS NOT FALSE OR closes AND kind IN ('refusal', 'go_ahead') THEN kind
            WHEN kind IN ('refusal', 'postponement', 'reluctance', 'go_ahead', 'agreement', 'assent') THEN 'statement'
            ELSE kind
        END AS kind
    FROM measured
),

marked AS (
    SELECT
        *,
        kind IN ('order', 'fragment', 'statement', 'bug_report') AS has_content,
        kind = 'bug_report' OR kind = 'statement' AND NOT has_phrase(clause, 'about_the_same') AS is_news,
        max(place) FILTER (kind IN ('refusal', 'postponement')) OVER message AS last_no,
        place > min(place) FILTER (is_news) OVER message AS follows_news
    FROM weighed
    WINDOW message AS (PARTITION BY text_key)
),

gathered AS (
    SELECT
        text_key,
        is_long,
        is_brief,
        list(kind) AS kinds,
        max(place) FILTER (kind IN ('go_ahead', 'agreement', 'waiver') AND NOT has_phrase(clause, 'contentment'))
            AS last_yes,
        max(last_no) > coalesce(last_yes, 0) AS ends_with_no,
        bool_or(kind = 'refusal' AND NOT has_phrase(clause, 'bare_no')) AS says_stop,
        bool_or(has_content OR kind = 'question') AS says_more,
        arg_min(kind, place) FILTER (has_content OR kind IN ('restriction', 'question')) AS opening,
        list(clause ORDER BY place) FILTER (kind = 'order') AS orders,
        list(clause ORDER BY place DESC) FILTER (kind IN ('restriction', 'reluctance', 'ask_first')) AS restrictions,
        -- The first order, else the first clause with content, unless a no follows it.
        arg_min(clause, (kind <> 'order', place)) FILTER (has_content AND place > coalesce(last_no, 0)) AS gist,
        bool_or(is_news) AS brings_news,
        -- In "Login is broken. Fix that.", the word points at something new.
        bool_or(has_content AND (place <= 2 OR NOT is_long) AND (
            has_phrase(clause, 'pick') OR follows_news IS NOT TRUE AND has_phrase(clause, 'refers_back')
        )) AS refers_back,
        bool_or(kind <> 'go_ahead' AND has_phrase(clause, 'new_topic')) AS new_topic,
        bool_or(has_match(clause, '[^\PL\x00-\x7f]') OR has_phrase(clause, 'foreign_word')) AS has_foreign_words,
        bool_or(has_phrase(clause, 'english')) AS has_english_words
    FROM marked
    GROUP BY text_key, is_long, is_brief
)

SELECT
    text,
    CASE
        WHEN ends_with_no THEN 'refusal'
        WHEN 'go_ahead' IN kinds THEN 'go_ahead'
        WHEN 'agreement' IN kinds OR 'waiver' IN kinds THEN 'agreement'
        WHEN 'reluctance' IN kinds AND opening IS DISTINCT FROM 'bug_report' THEN 'reluctance'
        WHEN opening <> 'order' AND is_pasted_output(text) THEN 'bug_report'
        WHEN 'order' IN kinds THEN 'order'
        WHEN 'bug_report' IN kinds THEN 'bug_report'
        WHEN 'question' IN kinds THEN 'question'
        WHEN 'assent' IN kinds THEN 'assent'
        WHEN opening = 'restriction' AND NOT refers_back THEN 'restriction'
        WHEN 'fragment' IN kinds AND is_brief AND opening <> 'statement' THEN 'fragment'
        WHEN list_has_any(kinds, ['statement', 'fragment', 'ask_first']) THEN 'statement'
        WHEN 'thanks' IN kinds THEN 'thanks'
        WHEN 'praise' IN kinds THEN 'praise'
        ELSE 'question'
    END AS intent,
    kinds,
    opening,
    orders,
    key_words(gist) AS gist,
    is_long,
    -- An order that stands in a question, or after one, may be only a thought.
    'question' IN kinds AND opening <> 'order'
        OR regexp_matches(text, '(?is)^(if|can we|could we) .*\?\s*$') AS wonders,
    'agreement' IN kinds AND last_yes IS NULL AS is_content,
    says_stop,
    says_more,
    brings_news,
    refers_back,
    new_topic,
    has_foreign_words AND NOT has_english_words AS is_foreign,
    len([clause FOR clause IN orders IF NOT has_phrase(clause, 'order_to_run')]) > 0 AS orders_more_than_commands,
    -- "don't change the signature in cart.ts" rules out the signature, not the file.
    flatten([
        key_words(regexp_replace(clause, '(\bthe \w+) (in|of|from|inside) .*', '\1')) FOR clause IN restrictions
    ]) AS excluded,
    -- "don't touch the tests" does not rule out running them.
    len([clause FOR clause IN restrictions IF NOT has_phrase(clause, 'about_files')]) = 0 AS excludes_files_only
FROM gathered
JOIN (SELECT DISTINCT text FROM utterances) ON md5(text) IS NOT DISTINCT FROM text_key
