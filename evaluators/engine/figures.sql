/*
description: The view `figures` with the marks of each cost, so that a user's own view need not have them.
compares_traces: false
*/
SELECT figures.*, cost_estimated IS TRUE AS cost_estimated, coalesce(unpriced_models, []) AS unpriced_models
FROM figures LEFT JOIN store.costs USING (trace_id)
