/*
description: >
  What the agent said to the person, as text or through the `question` tool, and whether it `asks` for leave, `waits`
  for the answer, or `proposes` something. A subagent's text goes to its parent, and is left out.
internal: true
*/
SELECT * EXCLUDE (requests), requests OR offers_choice AS waits, waits OR has_phrase(words, 'offer') AS asks,
    has_phrase(words, 'proposal') AS proposes, contains(words, '?') AS has_question
FROM (
    SELECT *, has_phrase(words, 'request') OR has_phrase(words, 'elliptical_question') AS requests,
        has_phrase(words, 'choice') OR has_phrase(words, 'either_or') AND has_phrase(words, 'options') AS offers_choice
    FROM (
        SELECT trace_id, session_id, seq, batch, turn, text, own_words(text) AS words,
            if(kind = 'message', 'text', 'question') AS channel
        FROM events
        WHERE depth = 0 AND text IS NOT NULL
            AND (kind = 'message' AND author = 'agent' OR tool = 'question' AND kind = 'tool_call')))
