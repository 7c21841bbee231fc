/*
description: One row for each trace, with what a report needs of its events, so that it need not read them.
compares_traces: false
*/
SELECT
    trace_id,
    trace_id NOT IN (SELECT trace_id FROM events WHERE (kind = 'tool_call' OR author = 'agent') AND NOT copied)
        AS is_empty,
    trace_id IN (FROM unused_traces) AS is_unused,
    if(case_path IS NULL, name, NULL) AS title  -- a recording is known by its case
FROM store.scope
JOIN store.names USING (trace_id)
