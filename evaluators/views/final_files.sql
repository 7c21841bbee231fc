/*
description: >
  One row for each file that a case's trace ended with, as far as the trace shows. A recording has them from the file
  system, and folders too, which end with `/`. Other traces have what their calls wrote or read, and a file's `text`
  only if its last change was a `write` call. `present` is null where a later program may have removed the file.
internal: true
*/
WITH touches AS (
    SELECT trace_id, seq, kind, tool, output, args, unnest(files) AS file
    FROM events JOIN cases c USING (trace_id)
    WHERE len(file_checks) > 0 AND if(list_contains(c.blind_spots, 'file_contents'),
        kind = 'tool_call' AND status = 'ok', kind = 'file')
),
last_touches AS (
    SELECT trace_id, file.path, bool_or(file.op IN ('write', 'delete')) AS changed,
        unnest(arg_max({seq: seq, op: file.op, text: CASE
            WHEN kind = 'file' THEN output
            WHEN tool = 'write' AND file.via = 'tool' THEN args ->> 'content'
        END}, (file.op <> 'read', seq)))
    FROM touches GROUP BY trace_id, file.path
)
SELECT trace_id, path, seq, changed,
    if(last_run > seq, NULL, op <> 'delete') AS present, if(last_run > seq, NULL, text) AS text
FROM last_touches
LEFT JOIN (SELECT trace_id, max(seq) AS last_run FROM opaque_calls GROUP BY ALL) USING (trace_id)
UNION ALL
SELECT trace_id, path, NULL, false, true, NULL
FROM (SELECT trace_id, unnest(paths) AS path FROM listings) ANTI JOIN last_touches USING (trace_id, path)
