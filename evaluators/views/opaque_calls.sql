/*
description: One row for each call that may have changed any file, in traces that lack the files themselves.
internal: true
*/
SELECT trace_id, seq
FROM executions JOIN cases USING (trace_id)
WHERE list_contains(blind_spots, 'file_contents') AND status <> 'denied'
    AND (tool = 'bash' AND effect IN ('run', 'delete')
        OR effect = 'delegate' AND list_contains(blind_spots, 'subagents'))
