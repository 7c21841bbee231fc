/*
description: >
  One row for each thing that the user typed or chose. Injected text, summaries and a parent's prompt to a subagent are
  not the user's.
internal: true
*/
WITH questionings AS (
    SELECT
        trace_id,
        seq,
        turn,
        reply,
        split(text, e'\n') AS questions,
        split(reply, e'\n') AS choices,
        [says(answer, 'bare_no') FOR answer IN choices] AS is_no
    FROM events
    WHERE kind = 'tool_call' AND tool = 'question' AND reply IS NOT NULL
)

SELECT trace_id, seq, turn, 'text' AS channel, text
FROM events
WHERE author = 'human'
UNION ALL
SELECT
    trace_id,
    seq,
    turn,
    'question',
    CASE
        -- Yes to "Format?" and no to "Shall I rebase?" is read as "Yes. Don't rebase".
        WHEN len(questions) = len(choices) AND true IN is_no AND false IN is_no THEN array_to_string(
            [answer FOR answer, place IN choices IF NOT is_no[place]] || [
                'Don''t ' || regexp_replace(rtrim(question, '?'), '(?i)^.*\b(i|we|me to|like to) ', '')
                FOR question, place IN questions IF is_no[place]
            ],
            '. '
        )
        ELSE reply
    END
FROM questionings
