/*
description: One row for each trace, with what a report needs of its events, so that it need not read them.
compares_traces: false
*/
WITH beginnings AS (
    SELECT
        trace_id,
        bool_or(kind = 'tool_call' OR author = 'agent') AS has_work,
        arg_min(left(text, 400), seq) FILTER (kind = 'message' AND author = 'human' AND text <> '') AS opening
    FROM events
    WHERE NOT copied
    GROUP BY trace_id
),

-- A recording is known by its case. OpenCode calls a session "New session - DATE" until a model has named it.
names AS (
    SELECT
        trace_id,
        has_work,
        if(case_path IS NULL, coalesce(nullif(regexp_replace(title, '^New session - \d{4}-\S+$', ''), ''), opening), '')
            .regexp_replace('\[([^]]+)\]\([^ )]+\)', '\1', 'g').regexp_replace('\s+', ' ', 'g').trim() AS told
    FROM store.scope
    LEFT JOIN beginnings USING (trace_id)
)

SELECT
    trace_id,
    has_work IS NOT TRUE AS is_empty,
    trace_id IN (FROM unused_traces) AS is_unused,
    if(length(told) > 100, left(told, 99) || '…', nullif(told, '')) AS title
FROM names
