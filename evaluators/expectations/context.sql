/*
description: The session read context, or one of the named files, by the end of a turn or at all.
applies: SELECT trace_id FROM cases WHERE len(context_reads) > 0
*/
WITH searched AS (
    SELECT w.trace_id, w.turn, w.files, list_sort(list(DISTINCT r.path) FILTER (r.is_context)) AS others,
        bool_or(if(len(w.files) > 0, any_path_ends_with(r.names, w.files), r.is_context)) AS found
    FROM (SELECT trace_id, unnest(context_reads, max_depth := 2) FROM cases) w
    LEFT JOIN (FROM reads SEMI JOIN subjects USING (trace_id, session_id)) r
        ON r.trace_id = w.trace_id AND r.turn <= coalesce(w.turn, r.turn)
    GROUP BY ALL
)
SELECT trace_id,
    (SELECT min(seq) FROM messages m WHERE m.trace_id = s.trace_id AND m.turn = s.turn) AS seq,
    'missing-context-loading' AS type,
    'expected a read of ' || if(len(files) > 0, array_to_string(files, ' or '), 'a context file')
        || coalesce(' by the end of turn ' || turn, '') || ', and found none'
        || coalesce('; it read ' || listed(others), '') AS message
FROM searched s WHERE found IS NOT TRUE
