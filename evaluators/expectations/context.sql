/*
description: >
  `requiresContext`, `expectedContextFiles`, and a prompt's `expectContext` and `contextFile`: the top-level session
  read context, or one of the named files, by the end of that turn.
*/
WITH wanted AS (
    SELECT trace_id, NULL AS turn, expected_context_files AS files
    FROM cases WHERE requires_context OR len(expected_context_files) > 0
    UNION ALL
    SELECT trace_id, unnest(context_turns, max_depth := 2) FROM cases
)
SELECT trace_id,
    (SELECT min(seq) FROM messages m WHERE m.trace_id = w.trace_id AND m.turn = w.turn) AS seq,
    'missing-context-loading' AS type,
    'expected a read of ' || if(len(files) > 0, array_to_string(files, ' or '), 'a context file')
        || coalesce(' by the end of turn ' || turn, '') || ', and found none' AS message
FROM wanted w
WHERE NOT EXISTS (
    FROM reads r
    WHERE r.trace_id = w.trace_id AND r.depth = 0 AND r.turn <= coalesce(w.turn, r.turn)
        AND if(len(w.files) > 0, any_path_ends_with(r.names, w.files), r.is_context))
