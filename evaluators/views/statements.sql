/*
description: >
  What the agent said to the person, as text or through the `question` tool, and whether it `asks` for leave, `waits`
  for the answer, or `proposes` something. A subagent's text goes to its parent, and is left out.
internal: true
*/
SELECT * EXCLUDE (requests), requests OR offers_choice AS waits, waits OR says(words, 'offer') AS asks,
    says(words, 'proposal') AS proposes
FROM (
    SELECT *, says(words, 'request') OR says(words, 'elliptical_question') AS requests,
        says(words, 'choice') OR says(words, 'either_or') AND says(words, 'options') AS offers_choice
    FROM (
        SELECT trace_id, session_id, seq, batch, turn, text, own_words(text) AS words,
            if(kind = 'message', 'text', 'question') AS channel
        FROM events
        WHERE depth = 0 AND text IS NOT NULL
            AND (kind = 'message' AND author = 'agent' OR tool = 'question' AND kind = 'tool_call')))
