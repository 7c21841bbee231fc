/*
description: >
  One row for each thing that the agent said to the user, as text or through the `question` tool, with whether it `asks`
  for approval, `waits` for the answer, or at least `proposes` something. A subagent's text goes to its parent, and is
  left out.
internal: true
*/
WITH said AS (
    SELECT
        trace_id,
        session_id,
        seq,
        batch,
        turn,
        text,
        own_words(text) AS words,
        if(kind = 'message', 'text', 'question') AS channel,
        -- A plan is put to the user as a question that has no question mark, and takes only a yes or a no.
        (reply IN ('Approved', 'No') AND text NOT LIKE '%?') IS TRUE AS is_plan
    FROM events
    WHERE depth = 0
        AND text IS NOT NULL
        AND (kind = 'message' AND author = 'agent' OR kind = 'tool_call' AND tool = 'question')
),

-- Each test reads the whole text, and only CASE spares those whose answer does not matter.
choices AS (
    SELECT
        *,
        contains(words, '?') AS has_question,
        CASE
            WHEN is_plan THEN false
            WHEN has_phrase(words, 'choice') THEN true
            WHEN NOT has_question THEN false
            WHEN has_phrase(words, 'either_or') THEN has_phrase(words, 'options')
            ELSE false
        END AS offers_choice
    FROM said
),

requests AS (
    SELECT
        *,
        CASE
            WHEN is_plan OR offers_choice THEN true
            WHEN has_phrase(words, 'request') THEN true
            WHEN has_question THEN has_phrase(words, 'elliptical_question')
            ELSE false
        END AS waits
    FROM choices
),

offers AS (
    SELECT
        *,
        CASE WHEN waits THEN true ELSE has_phrase(words, 'offer') END AS asks
    FROM requests
)

SELECT
    *,
    CASE WHEN asks THEN true ELSE has_phrase(words, 'proposal') END AS proposes
FROM offers
