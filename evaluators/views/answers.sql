/*
description: >
  One row for each question that a model has answered about a trace as it is now, and for each score that
  `trace judge --import` brought in.
columns:
  question: a `judge` policy's statement, on one line, or the name of an imported score
  model: who answered, as the settings or the imported file name it
  seq: for a question about an `unclear` reply, that reply; else null
  verdict: one of `pass`, `violate` and `n/a`; `unknown` for a bad answer, and null for a score alone
  score: an imported number
  reason: why, or what is wrong with a bad answer
  events: the `seq` of each event that it cites
  left_out: how many characters of long outputs the model was not shown, under the setting `shorten`
  input_tokens: of the question
  output_tokens: of the answer
  cost: in US dollars; null if the model has no price
  answered_at: when it was answered or imported
*/
SELECT
    trace_id,
    question,
    model,
    seq,
    verdict,
    score,
    reason,
    events,
    left_out,
    input_tokens,
    output_tokens,
    cost,
    answered_at
FROM store.answers
