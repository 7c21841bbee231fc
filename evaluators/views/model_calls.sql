/*
description: >
  One row for each call to a model, with its tokens and its [cost](exploring.md#cost), leaving out history that a fork
  copied. In a written trace it is a reply that has tokens or a cost.
columns:
  seq: the model call
  ts: as in `events`
  model: as in `events`, else the trace's
  service_tier: as in `events`
  input_tokens: as in `events`
  output_tokens: as in `events`
  cache_read_tokens: as in `events`
  cache_write_tokens: as in `events`
  cache_write_1h_tokens: as in `events`
  reasoning_tokens: as in `events`
  cost: >-
    the source's own figure in US dollars, else an estimate; null where a later call's figure includes this one, as in
    Claude Code
  cost_estimated: true if the cost was worked out from prices
  unpriced: true if it has no cost because its model has no price
*/
SELECT * EXCLUDE (list_cost, is_reported) FROM store.priced_calls
