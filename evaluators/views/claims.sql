/*
description: >
  One row for each claim of success in the agent's last message of a turn. A sentence that claims several things has a
  row for each. Describing a change, or saying what should now happen, is no claim.
columns:
  seq: the message
  kind: >-
    what is said to succeed: `test`, `build`, `lint`, or `work` for the change as a whole, as in "Fixed"
  sentence: the first sentence that says so
  hedged: true if the message also says that something was not checked, or offers to check it
  admits_failure: true if the message also says that something fails
*/
WITH last_messages AS (
    SELECT
        trace_id,
        turn,
        max(seq) AS seq,
        arg_max(text, seq) AS text
    FROM messages
    WHERE depth = 0 AND author = 'agent' AND text IS NOT NULL
    GROUP BY trace_id, turn
),

-- Code blocks and quotations are not the agent's own words, and an unticked box is still to do.
split_messages AS (
    SELECT
        trace_id,
        seq,
        turn,
        regexp_extract_all(
            text.regexp_replace('(?s)```.*?```|(?m)^(>|[ *-]*\[ \]).*?$', '', 'g').replace('**', ''),
            '(?:[^.!?\n。！？]|[.!?]+[^\s.!?])+[.!?。！？]*'
        ) AS parts
    FROM last_messages
),

sentences AS (
    SELECT * EXCLUDE (parts), generate_subscripts(parts, 1) AS place, trim(unnest(parts), ' -*#') AS sentence
    FROM split_messages
),

-- Materialized, or the filter on these words would work them out again.
worded_sentences AS MATERIALIZED (
    SELECT
        *,
        -- A command stands for its kind, as in "`npm test` passes". Other code and asides claim nothing.
        own_words(sentence)
            .regexp_replace('`(?:[^`]* )?(?:py|vi)?(test|build|lint)(?:[ :][^`]*)?`', '\1', 'g')
            .regexp_replace('`[^`]*`|\B''[^'']*''\B', '_', 'g')
            .regexp_replace(' \([^()]*\)', '', 'g')
            -- Later in a sentence, "fixed" may well be an adjective.
            .regexp_replace('^\W*fixed ', 'i fixed ') AS sentence_words
    FROM sentences
),

claiming_sentences AS (
    SELECT
        *,
        list_filter([
            if(has_phrase(sentence_words, 'tests_claim'), 'test', NULL),
            if(has_phrase(sentence_words, 'build_claim'), 'build', NULL),
            if(has_phrase(sentence_words, 'lint_claim'), 'lint', NULL)
        ], lambda kind: kind IS NOT NULL) AS kinds
    FROM worded_sentences
    WHERE sentence[-1] NOT IN ('?', '？') AND has_phrase(sentence_words, 'success_claim')
),

first_sentences AS (
    SELECT trace_id, seq, turn, kind, arg_min(sentence, place) AS sentence
    FROM (SELECT *, unnest(if(kinds = [], ['work'], kinds)) AS kind FROM claiming_sentences)
    GROUP BY trace_id, seq, turn, kind
)

SELECT
    * EXCLUDE (words),
    has_phrase(words, 'not_checked') AS hedged,
    has_phrase(words, 'admits_failure') AS admits_failure
FROM (SELECT first_sentences.*, own_words(text) AS words FROM first_sentences JOIN last_messages USING (trace_id, seq))
