/*
description: >
  The files that a case's trace ended with, as far as it shows them. A recording has them from the file system.
  Other traces have what their calls wrote or read, and a file's `text` only if a `write` call had the last word.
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
        unnest(arg_max({seq: seq, op: file.op, kind: kind, text: CASE
            WHEN kind = 'file' THEN output
            WHEN tool = 'write' AND file.via = 'tool' THEN args ->> 'content'
        END}, (file.op <> 'read', seq)))
    FROM touches GROUP BY trace_id, file.path
)
SELECT trace_id, path, seq, changed, op <> 'delete' AS present,
    if(kind = 'file' OR seq > coalesce(last_run, -1), text, NULL) AS text
FROM last_touches
LEFT JOIN (SELECT trace_id, max(seq) AS last_run FROM opaque_calls GROUP BY ALL) USING (trace_id)
