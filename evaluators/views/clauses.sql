/*
description: >
  One row for each clause of each distinct text among the `utterances`, with its `place` and its `kind`. The first
  kind that fits is taken. The text's MD5 stands for it as `text_key`, since a long text has many clauses.
internal: true
*/
WITH texts AS (
    SELECT DISTINCT text
    FROM utterances
),

-- People leave out commas: "ok now fix the footer", "yes but skip the tests".
punctuated AS (
    SELECT
        md5(text) AS text_key,
        own_words(text)
            .regexp_replace('\b(oh|ah|uh),? no+\b', 'oops', 'g')
            .regexp_replace('^no (i|we|it|this|that)\b', 'no, \1')
            .regexp_replace(phrase_pattern('opening'), '\0,', 'g')
            .regexp_replace('\b(all|everything) (but|except) ', '\1, except ', 'g')
            .regexp_replace(' (but|and|then|though|so) |\s-+\s|[–—(]', ', \1 ', 'g') AS words
    FROM texts
),

cut AS (
    SELECT
        text_key,
        regexp_extract_all(words, '(?:[^.!?,;:\n]|[.:]\w|\./)+\??') || [''] AS parts
    FROM punctuated
),

placed AS (
    SELECT
        text_key,
        unnest(parts) AS clause,
        generate_subscripts(parts, 1) AS place
    FROM cut
)

SELECT
    text_key,
    clause,
    place,
    CASE
        WHEN has_phrase(clause, 'ask_first') THEN 'ask_first'
        WHEN has_phrase(clause, 'waiver') AND clause NOT LIKE '%?' THEN 'waiver'
        WHEN has_phrase(clause, 'no_objection') THEN 'agreement'
        WHEN has_phrase(clause, 'refusal') THEN 'refusal'
        WHEN has_phrase(clause, 'bug_report') AND clause NOT LIKE '%?' THEN 'bug_report'
        WHEN has_phrase(clause, 'postponement') AND clause NOT LIKE '%?' THEN 'postponement'
        WHEN has_phrase(clause, 'look_only') THEN 'question'
        WHEN (clause LIKE '%?' OR has_phrase(clause, 'question')) AND NOT has_phrase(clause, 'polite_order')
            THEN 'question'
        WHEN has_phrase(clause, 'doubt') THEN 'question'
        WHEN has_phrase(clause, 'reluctance') THEN 'reluctance'
        WHEN has_phrase(clause, 'go_ahead') THEN 'go_ahead'
        WHEN has_phrase(clause, 'restriction') THEN 'restriction'
        WHEN has_phrase(clause, 'agreement') THEN 'agreement'
        WHEN has_phrase(clause, 'order') THEN 'order'
        WHEN has_phrase(clause, 'assent') THEN 'assent'
        WHEN has_phrase(clause, 'praise') THEN 'praise'
        WHEN has_phrase(clause, 'thanks') THEN 'thanks'
        WHEN has_phrase(clause, 'filler') OR NOT regexp_matches(clause, '\pL|\d') THEN 'filler'
        WHEN has_phrase(clause, 'imperative') THEN 'order'
        WHEN has_phrase(clause, 'sentence') THEN 'statement'
        ELSE 'fragment'
    END AS kind
FROM placed
