/*
description: >
  One row for each thing that the user typed or chose. Injected text, summaries and a parent's prompt to a subagent are
  not the user's.
internal: true
*/
WITH answers AS (
    SELECT trace_id, seq, turn, reply, split(text, e'\n') AS questions, split(reply, e'\n') AS answers,
        [says(answer, 'bare_no') FOR answer IN split(reply, e'\n')] AS is_no
    FROM events WHERE kind = 'tool_call' AND tool = 'question' AND reply IS NOT NULL
)
SELECT trace_id, seq, turn, 'text' AS channel, text FROM events WHERE author = 'human'
UNION ALL
-- Yes to "Format?" and no to "Shall I rebase?" is read as "Yes. Don't rebase".
SELECT trace_id, seq, turn, 'question', if(len(questions) = len(answers) AND true IN is_no AND false IN is_no,
    array_to_string([answer FOR answer, i IN answers IF NOT is_no[i]] || [
        'Don''t ' || regexp_replace(rtrim(question, '?'), '(?i)^.*\b(i|we|me to) ', '')
        FOR question, i IN questions IF is_no[i]
    ], '. '), reply)
FROM answers
