/*
description: >
  The session read context, or one of the named files, at all or by the end of a prompt's turn. For a prompt that was
  not sent, that is the turn before.
applies: SELECT trace_id FROM cases WHERE len(context_reads) > 0
*/
WITH wanted AS (SELECT trace_id, unnest(context_reads, max_depth := 2) FROM cases),
timed AS (FROM events SEMI JOIN (FROM wanted WHERE turn IS NOT NULL) USING (trace_id)),
skipped AS (
    SELECT trace_id, (extra ->> 'skipped_prompt')::INTEGER AS number FROM timed WHERE kind = 'other' AND recorded
    UNION ALL
    SELECT trace_id, unnest(skipped_prompts) FROM cases
),
-- Not the column `turn`, which counts no slash command.
sent AS (
    SELECT trace_id, seq, row_number() OVER in_order AS place, lead(seq) OVER in_order AS next_seq
    FROM timed
    WHERE author = 'human' AND depth = 0 AND call_seq IS NULL AND NOT copied
    WINDOW in_order AS (PARTITION BY trace_id ORDER BY seq)
),
placed AS (
    SELECT *, turn - (SELECT count(*) FROM skipped s WHERE s.trace_id = w.trace_id AND s.number <= w.turn) AS place
    FROM wanted w
),
searched AS (
    SELECT w.trace_id, w.turn, w.files, sent.seq, list_sort(list(DISTINCT r.path) FILTER (r.is_context)) AS others,
        bool_or(if(len(w.files) > 0, any_path_ends_with(r.names, w.files), r.is_context)) AS found
    FROM placed w
    LEFT JOIN sent USING (trace_id, place)
    LEFT JOIN (FROM reads SEMI JOIN subjects USING (trace_id, session_id)) r
        ON r.trace_id = w.trace_id AND r.seq < coalesce(sent.next_seq, r.seq + 1)
    GROUP BY ALL
)
SELECT trace_id, seq, 'missing-context-loading' AS type,
    'expected a read of ' || if(len(files) > 0, array_to_string(files, ' or '), 'a context file')
        || coalesce(' by the end of turn ' || turn, '') || ', and found none'
        || coalesce('; it read ' || listed(others), '') AS message
FROM searched WHERE found IS NOT TRUE
