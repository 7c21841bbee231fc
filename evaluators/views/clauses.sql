/*
description: Each of the `utterances` cut into clauses, each with its `kind`.
internal: true
*/
-- People leave out commas: "ok now fix the footer", "yes but skip the tests".
WITH punctuated AS (
    SELECT trace_id, seq, own_words(text)
        .regexp_replace(phrase_pattern('opening'), '\0,', 'g')
        .regexp_replace('\b(all|everything) but ', '\1, except ', 'g')
        .regexp_replace(' (but|and|then|though|so) |\s-+\s|[–—(]', ', \1 ', 'g') AS words
    FROM utterances
),
cut AS (
    SELECT trace_id, seq, unnest(parts) AS clause, generate_subscripts(parts, 1) AS place
    FROM (SELECT *, regexp_extract_all(words, '(?:[^.!?,;:\n]|[.:]\w|\./)+\??') || [''] AS parts FROM punctuated)
)
SELECT *, CASE
    WHEN says(clause, 'ask_first') THEN 'ask_first'
    WHEN says(clause, 'waiver') AND clause NOT LIKE '%?' THEN 'waiver'
    WHEN says(clause, 'no_objection') THEN 'agreement'
    WHEN says(clause, 'refusal') THEN 'refusal'
    WHEN says(clause, 'look_only') THEN 'question'
    WHEN (clause LIKE '%?' OR says(clause, 'question')) AND NOT says(clause, 'polite_order') THEN 'question'
    WHEN says(clause, 'doubt') THEN 'question'
    WHEN says(clause, 'reluctance') THEN 'reluctance'
    WHEN says(clause, 'go_ahead') THEN 'go_ahead'
    WHEN says(clause, 'restriction') THEN 'restriction'
    WHEN says(clause, 'agreement') THEN 'agreement'
    WHEN says(clause, 'order') THEN 'order'
    WHEN says(clause, 'assent') THEN 'assent'
    WHEN says(clause, 'praise') THEN 'praise'
    WHEN says(clause, 'thanks') THEN 'thanks'
    WHEN says(clause, 'filler') OR NOT regexp_matches(clause, '\pL|\d') THEN 'filler'
    WHEN says(clause, 'imperative') THEN 'order'
    WHEN says(clause, 'sentence') THEN 'statement'
    ELSE 'fragment' END AS kind
FROM cut
